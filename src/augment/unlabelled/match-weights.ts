// Partial labels from the gazetteer alone. A tag's weight is how well it explains that the word was matched, or was not.
import { sameExtent, tagsOf } from '../../corpus/tags.js';
import { likeliestMatches, type Match } from '../../gazetteer/match/matcher.js';
import type { Gazetteer } from '../../gazetteer/store/gazetteer.js';
import type { PartlyTagged, TagWeights } from '../../model/input/partial-labels.js';
import { memoized, ratio, sum } from '../../platform/collections.js';
import { hasCapital, isLowerCase } from '../../text/case.js';
import { wordKey } from '../../text/normal-form.js';
import { asWord, commonnessOf } from '../../text/vocabulary.js';
import { countNameWords } from './name-words.js';

/** For a word with no match. Many names are missing from any gazetteer, so few words are surely none. */
const UNMATCHED = {
  punctuation: { O: 1, B: 0.01, I: 0.3 },
  /** Such as "the" and "of", which names may have inside them, and the names of months and days. */
  functionWord: { O: 1, B: 0.1, I: 0.6 },
  commonWord: { O: 1, B: 0.6, I: 0.9 },
  /** A word that is rare, or has a capital inside a sentence. */
  possibleName: { O: 1, B: 1, I: 1 },
  /** The same, but common with its capital. If it were a name by itself, the gazetteer would likely have it. */
  wellKnown: { O: 1, B: 0.5, I: 1 },
  /** The same, and in several names, nearly all with one label. */
  partOfNames: { O: 0.3, B: 1, I: 1 },
};
/** What a lower-case word's weights are multiplied by, for a label whose names have capitals. */
const WITHOUT_CAPITAL = { B: 0.05, I: 0.2 };
/** For a match's first word: it may be no name, have another label, or be inside a longer name. */
const FIRST_OF_MATCH = { O: 0.1, B: 0.1, I: 0.2 };
const REST_OF_MATCH = { O: 0.3, B: 0.1, I: 0.7 };
/** What the weights of I- are multiplied by after a match, as most matches are whole names. */
const AFTER_MATCH = 0.3;
/** Among its script's 200 commonest words. */
const FUNCTION_WORD = 2.7;
/** Added to each label's count of the names that have a word. */
const NAME_PRIOR = 0.5;
const SURE_SHARE = 0.8;
/**
 * De-noising keeps few one-word names but those of places, so a model would take every unknown word for a place. An
 * unmatched word therefore loses this much of a label's weight, times the label's share of the one-word matches.
 */
const LISTED_DISCOUNT = 0.8;

/** What the whole text's matches show of a label. */
interface LabelStatistics {
  label: string;
  isCapitalised: boolean;
  oneWordShare: number;
}

function statisticsOf(
  labels: readonly string[],
  sentences: readonly string[][],
  matches: readonly Match[][],
): LabelStatistics[] {
  const all = matches.flatMap((found, index) =>
    found.map(({ start, end, label }) => ({ label, words: sentences[index]!.slice(start, end) })),
  );
  const oneWord = all.filter(({ words }) => words.length === 1);
  return labels.map((label) => {
    const withLabel = all.filter((match) => match.label === label);
    return {
      label,
      isCapitalised: 2 * withLabel.filter(({ words }) => words.some(hasCapital)).length >= withLabel.length,
      oneWordShare: ratio(oneWord.filter((match) => match.label === label).length, oneWord.length),
    };
  });
}

function calendarWords(lang: string): Set<string> {
  // Mid-month in each month, and then each day of one week.
  const days = Array.from({ length: 19 }, (_, index) =>
    index < 12 ? Date.UTC(2001, index, 15) : Date.UTC(2001, 0, index),
  );
  const locales = /^[a-z]{2,3}$/.test(lang) ? Intl.DateTimeFormat.supportedLocalesOf(lang) : [];
  const formats = locales.flatMap((locale) =>
    ([{ month: 'long' }, { weekday: 'long' }] as const).map(
      (part) => new Intl.DateTimeFormat(locale, { ...part, timeZone: 'UTC' }),
    ),
  );
  return new Set(formats.flatMap((format) => days.map((day) => wordKey(format.format(day)))));
}

/** Weighs an unmatched word. `place` is in a sentence with no capitals, or else first in it or inside it. */
function unmatchedWeigher(
  gazetteer: Gazetteer,
  sentences: readonly string[][],
  statistics: readonly LabelStatistics[],
): (word: string, place: 'uncased' | 'first' | 'inside') => TagWeights {
  const nameWords = countNameWords(gazetteer, new Set(sentences.flat().map(wordKey)));
  const calendar = calendarWords(gazetteer.lang);
  return (word, place) => {
    const key = wordKey(word);
    if (!key) return UNMATCHED.punctuation;
    const commonness = commonnessOf(key);
    const isCapitalised = place === 'inside' && word.length > 1 && hasCapital(word);
    const isLowered = place !== 'uncased' && isLowerCase(word);
    const counts = statistics.map(({ label }) => (nameWords.get(key)?.get(label) ?? 0) + NAME_PRIOR);
    const most = Math.max(...counts);

    function kindOfWord(): keyof typeof UNMATCHED {
      if (calendar.has(key) || (asWord(commonness) >= FUNCTION_WORD && !isCapitalised)) return 'functionWord';
      if (isLowered || !/\p{L}/u.test(word) || (asWord(commonness) > 0 && !isCapitalised)) return 'commonWord';
      if (most >= SURE_SHARE * sum(counts) && most > 2) return 'partOfNames';
      return commonness.capitalised > 0 ? 'wellKnown' : 'possibleName';
    }
    const kind = kindOfWord();
    const weights = UNMATCHED[kind];
    const byLabel = statistics.flatMap(({ label, isCapitalised: needsCapital, oneWordShare }, index) => {
      const fit = kind === 'functionWord' ? 1 : Math.max(0.1, Math.sqrt(counts[index]! / most));
      const discount = kind === 'partOfNames' ? 1 : 1 - LISTED_DISCOUNT * oneWordShare;
      const { B, I } = isLowered && needsCapital ? WITHOUT_CAPITAL : { B: 1, I: 1 };
      return [
        [`B-${label}`, weights.B * B * fit * discount],
        [`I-${label}`, weights.I * I * Math.sqrt(fit)],
      ] as const;
    });
    return {
      O: weights.O,
      ...Object.fromEntries(byLabel.map(([tag, weight]) => [tag, Number(weight.toPrecision(2))])),
    };
  };
}

function withMatches(tagWeights: TagWeights[], spans: readonly Match[], matches: readonly Match[]): TagWeights[] {
  for (const span of spans) {
    const { start, end } = span;
    const labels = matches.filter((match) => sameExtent(match, span)).map(({ label }) => label);
    const tagged = (prefix: string): TagWeights => Object.fromEntries(labels.map((label) => [`${prefix}-${label}`, 1]));
    tagWeights.fill({ ...REST_OF_MATCH, ...tagged('I') }, start, end);
    tagWeights[start] = { ...FIRST_OF_MATCH, ...tagged('B') };
    const next = Object.entries(tagWeights[end] ?? {});
    if (next.length > 0)
      tagWeights[end] = Object.fromEntries(
        next.map(([tag, weight]) => [tag, tag[0] === 'I' ? AFTER_MATCH * weight : weight]),
      );
  }
  return tagWeights;
}

export function labelByGazetteer(sentences: readonly string[][], gazetteer: Gazetteer): PartlyTagged[] {
  const matches = sentences.map((tokens) => gazetteer.match(tokens));
  const weigh = unmatchedWeigher(gazetteer, sentences, statisticsOf(gazetteer.labels, sentences, matches));
  const byPlace = memoized((place: Parameters<typeof weigh>[1]) => memoized((word: string) => weigh(word, place)));
  return sentences.map((tokens, sentence) => {
    const isCased = tokens.some(hasCapital);
    const unmatched = tokens.map((word, index) =>
      byPlace(!isCased ? 'uncased' : index === 0 ? 'first' : 'inside')(word),
    );
    const spans = likeliestMatches(matches[sentence]!);
    return {
      tokens,
      tags: tagsOf(spans, tokens.length),
      tagWeights: withMatches(unmatched, spans, matches[sentence]!),
    };
  });
}
