import { isGenerated, ITEMS, SOURCE_SENTENCE } from '../corpus/provenance.js';
import { type Mention, mentionsOf, type TaggedSentence } from '../corpus/sentence.js';
import { type Scheme, schemeOf, type Span, tagsOf } from '../corpus/tags.js';
import type { Entry } from '../gazetteer/store/entries.js';
import { getOrCreate, memoized, range, tally } from '../platform/collections.js';
import { type Random, seededRandom, shuffled } from '../platform/random.js';
import type { Draft, Drops, Deduplicator, TaggedTokens } from './draft.js';
import { candidateFinder } from './candidates.js';
import type { Locales } from './locale.js';
import { itemOf, type Name, type NamePool } from './name-pool.js';
import type { AugmentSettings } from './settings.js';

export const NO_VALUE = '_';
/** A small gazetteer soon gives duplicates, so there are up to this many tries for each sentence that is wanted. */
const TRIES = 3;

/** `kept` are the sentence's own names, whose rows stay as they are. */
function withNames(
  { tokens, columns }: TaggedSentence,
  mentions: readonly Mention[],
  kept: readonly Name[],
  names: readonly Name[],
  scheme: Scheme,
): TaggedTokens {
  const written: string[] = [];
  const rows: string[][] = [];
  const spans: Span[] = [];
  const copy = (start: number, end = tokens.length): void => {
    for (let index = start; index < end; index++) {
      written.push(tokens[index]!);
      if (columns) rows.push(columns[index]!);
    }
  };
  mentions.forEach(({ start, end, label }, index) => {
    copy(mentions[index - 1]?.end ?? 0, start);
    const name = names[index]!;
    spans.push({ start: written.length, end: written.length + name.tokens.length, label });
    if (name === kept[index]) return copy(start, end);
    written.push(...name.tokens);
    const blank = columns?.[start]!.map(() => NO_VALUE);
    while (blank && rows.length < written.length) rows.push(blank);
  });
  copy(mentions.at(-1)?.end ?? 0);
  return { tokens: written, tags: tagsOf(spans, written.length, scheme), ...(columns && { columns: rows }) };
}

/** Each sentence of a corpus as a draft with its own names. */
export function drafterFor(
  corpus: readonly TaggedSentence[],
  locales: Locales,
): (index: number) => Draft & { mentions: Mention[] } {
  const scheme = schemeOf(corpus);
  return (index) => {
    const sentence = corpus[index]!;
    const mentions = mentionsOf(sentence);
    const locale = locales.of(sentence);
    const recorded = sentence.attributes[ITEMS]?.split(',');
    const kept = mentions.map((mention, index): Name => {
      const tokens = sentence.tokens.slice(mention.start, mention.end);
      const entry = recorded ? undefined : locale.names.entryFor(mention);
      return {
        text: tokens.join(' '),
        tokens,
        label: mention.label,
        item: entry ? itemOf(entry) : Number(recorded?.[index]?.slice(1)) || undefined,
      };
    });
    const { id, [ITEMS]: items, ...inherited } = sentence.attributes;
    return {
      lang: locale.lang,
      mentions,
      names: kept,
      attributes: isGenerated(sentence) ? inherited : { [SOURCE_SENTENCE]: String(index + 1) },
      write: (names) => withNames(sentence, mentions, kept, names, scheme),
    };
  };
}

/** Undefined where a mention is kept. A name that the sentence repeats gets the same replacement each time. */
function replacementsFor(
  mentions: readonly Mention[],
  candidates: readonly (readonly Entry[])[],
  pool: NamePool,
  rate: number,
  random: Random,
): (Name | undefined)[] {
  const open = mentions.filter((_, index) => candidates[index]!.length > 0);
  const sure = open[Math.floor(random() * open.length)];
  const chosen = new Map<string, Name | null>();
  return mentions.map(
    (mention, index) =>
      getOrCreate(chosen, `${mention.key} ${mention.label}`, () => {
        const isReplaced = (mention.key === sure?.key && mention.label === sure.label) || random() < rate;
        return (isReplaced && pool.draw(candidates[index]!, random, mention.key)) || null;
      }) ?? undefined,
  );
}

/** The GAIN paper's data-wiki. Sentences with nothing to replace are skipped, and the others make up the number. */
export function dataWiki(
  corpus: readonly TaggedSentence[],
  locales: Locales,
  { wikiMultiple, wikiRate, seed }: Pick<AugmentSettings, 'wikiMultiple' | 'wikiRate'> & { seed: number },
  deduplicator: Deduplicator,
): { drafts: Draft[]; drops: Drops } {
  const random = seededRandom(seed, 'data-wiki');
  const draftOf = drafterFor(corpus, locales);
  const candidatesOf = memoized(candidateFinder);
  const drafts: Draft[] = [];
  const drops = new Map<string, number>();
  const originals = range(corpus.length).filter((index) => !isGenerated(corpus[index]!));
  const wanted = Math.round(wikiMultiple * originals.length);
  const sources = shuffled(wanted > 0 ? originals : [], random).flatMap((index) => {
    const draft = draftOf(index);
    const locale = locales.of(corpus[index]!);
    const { names: pool } = locale;
    const candidates = candidatesOf(locale)(corpus[index]!.tokens, draft.mentions);
    if (candidates.some(({ length }) => length > 0)) return { draft, candidates, pool };
    if (draft.mentions.some(({ label }) => pool.all(label).length > 0))
      tally(drops, 'no name fits its article or abbreviation');
    else tally(drops, draft.mentions.length > 0 ? 'no names for its labels' : 'no mention to replace');
    return [];
  });

  for (let turn = 0; sources.length > 0 && drafts.length < wanted && turn < TRIES * wanted; turn++) {
    const { draft: source, candidates, pool } = sources[turn % sources.length]!;
    const names = replacementsFor(source.mentions, candidates, pool, wikiRate, random).map(
      (name, index) => name ?? source.names[index]!,
    );
    const draft = { ...source, names, attributes: { domain: 'data-wiki', ...source.attributes } };
    if (deduplicator.accept(draft, drops)) drafts.push(draft);
  }
  return { drafts, drops };
}
