import { getOrCreate } from '../../platform/collections.js';
import { plainName } from '../../text/names.js';
import { normalForm } from '../../text/normal-form.js';
import { asWritten, spellingsOf } from './phrases.js';
import { halves, itemIdOf } from './query-service.js';
import type { Source } from './source.js';

/** SPARQL reads \u escapes before it parses, so no escaping makes a backslash safe. Such a name is left to the search. */
const UNSAFE = /[\\\p{Cc}\p{Cs}]/u;

async function selectNamed(source: Source, texts: readonly string[]): Promise<[string, number[]][]> {
  const spellings = texts.map((text) => (UNSAFE.test(text) ? [] : spellingsOf(text, source.lang)));
  const literals = [...new Set(spellings.flat())].flatMap((spelling) =>
    source.tags.map((tag) => `${JSON.stringify(spelling)}@${tag}`),
  );
  const rows = await source.queries.select(`SELECT ?name ?item WHERE {
    VALUES ?name { ${literals.join(' ')} }
    { ?item rdfs:label ?name } UNION { ?item skos:altLabel ?name }
  }`);
  if (!rows) {
    const found = [];
    for (const half of texts.length > 1 ? halves(texts) : []) found.push(...(await selectNamed(source, half)));
    return found;
  }
  const named = new Map<string | undefined, number[]>();
  for (const { name, item } of rows) {
    const id = itemIdOf(item);
    if (id) getOrCreate(named, name?.value, () => []).push(id);
  }
  return texts.map((text, place) => [text, [...new Set(spellings[place]!.flatMap((own) => named.get(own) ?? []))]]);
}

/** The items whose label or alias is a usual spelling of each text. A text that timed out even alone is left out. */
export async function lookUp(source: Source, texts: readonly string[]): Promise<Map<string, number[]>> {
  const shelf = source.cache.shelf<number[]>('named', source.lang, source.tags);
  const found = new Map<string, number[]>();
  for (const text of texts) {
    const ids = shelf.get(text);
    if (ids) found.set(text, ids);
  }
  const left = texts.filter((text) => !found.has(text));
  const fetched = left.length > 0 ? await selectNamed(source, left) : [];
  shelf.put(fetched);
  return new Map([...found, ...fetched]);
}

/** The items of this name in any case at all, as in "iPhone". It costs a request a name. Undefined if that was refused. */
export async function search({ api, cache, lang }: Source, text: string): Promise<number[] | undefined> {
  const shelf = cache.shelf<{ id: number; name: string }[]>('search', lang);
  let hits = shelf.get(text);
  if (!hits) {
    hits = await api.search(asWritten(text), lang);
    if (hits) shelf.put([[text, hits]]);
  }
  // The search is by prefix, so most hits are of other names.
  return hits?.filter(({ name }) => normalForm(plainName(name)) === normalForm(text)).map(({ id }) => id);
}
