// The keys under which a mention is looked up.
import { withoutArticle } from '../gazetteer/items/name-forms.js';
import { placesOfDemonym } from '../text/demonyms.js';
import { inflectionOf } from '../text/inflection.js';
import { baseLanguage } from '../text/languages.js';
import type { NormalForm } from '../text/normal-form.js';
import { spellingsOf } from '../text/spellings.js';

/** What was done to the mention. `qualified` lost what follows its comma, and `part` lost words at one end. */
export type Rewrite = 'none' | 'article' | 'inflected' | 'plural' | 'demonym' | 'qualified' | 'part' | 'sound';

const MAX_BASE_FORMS = 50;
const PLURAL_LANGUAGES = ['en', 'es', 'fr', 'nl', 'pt'];

/** The keys that an inflected name may be a form of. */
function baseFormsOf(words: readonly string[], lang: string, keyOf: NormalForm): string[] {
  const inflection = inflectionOf(lang);
  if (!inflection) return [];
  const inflects = (index: number): boolean =>
    inflection.everyWord === true || index === (inflection.prefixes ? 0 : words.length - 1);
  const choices = words.map((word, index) => [keyOf(word), ...(inflects(index) ? inflection.basesOf(word) : [])]);
  return choices.reduce((heads, keys) =>
    heads.flatMap((head) => keys.map((key) => head + key)).slice(0, MAX_BASE_FORMS),
  );
}

/** One word at a time, as in "Hugo Awards for Best Novel". */
function singularsOf(words: readonly string[]): string[] {
  return words.flatMap((word, index) =>
    /s\P{L}?$/u.test(word)
      ? words.with(index, word.replace(/ies\P{L}?$/u, 'y').replace(/s\P{L}?$/u, '')).join(' ')
      : [],
  );
}

const withEitherAnd = (name: string): string[] => [name.replace(/ and /i, ' & '), name.replace('&', ' and ')];

/** The most direct first. */
export function rewritesOf(name: string, lang: string, keyOf: NormalForm): Map<string, Rewrite> {
  const key = keyOf(name);
  const words = name.trim().split(/\s+/);
  const bare = withoutArticle(words.join(' ')).split(' ');
  const language = baseLanguage(lang);
  const isEnglish = language === 'en';
  const parts = words.length > 1 ? [words.slice(1), words.slice(-2), words.slice(0, -1), words.slice(-1)] : [];
  const rewritten: [Rewrite, string[]][] = [
    ['none', [key, ...spellingsOf(key, lang), ...(isEnglish ? withEitherAnd(name).map(keyOf) : [])]],
    ['article', [bare.join(' '), ...(isEnglish && words.length > 1 ? [`the ${name}`] : [])].map(keyOf)],
    ['inflected', [words, bare].flatMap((each) => baseFormsOf(each, lang, keyOf))],
    ['demonym', isEnglish ? placesOfDemonym(key) : []],
    ['plural', PLURAL_LANGUAGES.includes(language) ? [...singularsOf(bare), `${name}s`].map(keyOf) : []],
    ['qualified', [keyOf(name.split(', ')[0]!)]],
    ['part', parts.map((part) => keyOf(part.join(' ')))],
  ];
  const keys = new Map<string, Rewrite>();
  for (const [rewrite, found] of rewritten)
    for (const each of found) if (each && !keys.has(each)) keys.set(each, rewrite);
  return keys;
}
