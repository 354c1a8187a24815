import type { StepContext } from '../../platform/artifacts.js';
import { nameCodes } from '../../text/languages.js';
import type { LiveSettings } from '../settings.js';
import { ActionApi } from './action-api.js';
import { Cache } from './cache.js';
import { QueryService } from './query-service.js';

/** Live Wikidata, as a build of one language sees it. */
export interface Source {
  lang: string;
  /** Those of the language and of English, whose names the gazetteer borrows. */
  codes: string[];
  /** The codes that are well-formed language tags. An engine may refuse a query that has any other. */
  tags: string[];
  settings: LiveSettings;
  queries: QueryService;
  api: ActionApi;
  cache: Cache;
}

export async function withSource<T>(
  context: StepContext,
  lang: string,
  settings: LiveSettings,
  use: (source: Source) => Promise<T>,
): Promise<T> {
  const codes = [...new Set([lang, 'en'].flatMap(nameCodes))];
  const tags = codes.filter((code) =>
    /^[a-z]{2,3}(-[a-z]{3})?(-[a-z]{4})?(-[a-z]{2}|-\d{3})?(-[a-z]{5,8})?$/.test(code),
  );
  const [queries, api] = [new QueryService(context, settings), new ActionApi(context, settings)];
  const cache = new Cache(context.home, settings);
  try {
    return await use({ lang, codes, tags, settings, queries, api, cache });
  } finally {
    cache.close();
    await Promise.all([queries.close(), api.close()]);
  }
}
