import { type Pointer, readPointer } from '../platform/current.js';

/** The part of a build's request that names its files. The rest says how to train. */
export interface Sources {
  train?: string | undefined;
  dev?: string | undefined;
  test?: string[] | undefined;
  dump?: string | undefined;
}

/** Notes what a build was asked for. One that trained nothing leaves the earlier word on training as it was. */
export function rememberRequest(
  pointer: Pointer,
  { until, indexLanguages, ...request }: Sources & { until?: string | undefined; indexLanguages?: unknown },
): void {
  const { train, dev, test, dump } = request;
  pointer.request = until ? { ...pointer.request, train, dev, test, dump } : request;
}

export const rememberedRequest = (home: string, lang: string): Sources => readPointer(home, lang).request ?? {};
