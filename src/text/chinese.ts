import { createRequire } from 'node:module';
import { memoized } from '../platform/collections.js';

type Convert = (text: string) => string;
interface OpenCc {
  Converter(options: { from: string; to: string }): Convert;
}

let convert: Convert | undefined;

/** One Han character in its simplified form. OpenCC's tables are loaded for the first. */
export const simplified = memoized((character: string): string => {
  convert ??= (createRequire(import.meta.url)('opencc-js/t2cn') as OpenCc).Converter({ from: 't', to: 'cn' });
  // A few simplified forms are also traditional characters, with a simpler form of their own.
  return convert(convert(character));
});
