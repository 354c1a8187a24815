import { Gazetteer, GazetteerWriter } from '../../src/gazetteer/store.js';
import { normalForm } from '../../src/text/normal-form.js';
import { folderWith } from './files.js';

/** A listing may be a bare name, which is listed under X. */
export function writeGazetteer(lang, listings, ordinary = [], keepsInflection = undefined) {
  const folder = folderWith();
  const writer = new GazetteerWriter(folder, lang);
  for (const listing of listings) {
    const own = typeof listing === 'string' ? { name: listing } : listing;
    writer.add({ key: normalForm(own.name), label: 'X', items: [], typical: true, ...own });
  }
  for (const phrase of ordinary) writer.addOrdinary(normalForm(phrase));
  writer.finish(keepsInflection);
  writer.close();
  return folder;
}
export const open = (...args) => new Gazetteer(writeGazetteer(...args));
export const found = (gazetteer, text) =>
  gazetteer.matchText(text).map(({ start, end, how }) => `${text.slice(start, end)}: ${how}`);
