// The other ways in which a text may write an item's name.
import { hasCapital, isLowerCase } from '../../text/case.js';
import type { Naming } from '../../wikidata/naming.js';
import type { Case, Form } from './layout.js';

const ARTICLE = /^(?:the|der|die|das|le|la|les|el|los|las|il|de|het) (?=\S)/i;
const LEGAL_FORM =
  /,? (?:inc|corp|corporation|company|co|ltd|limited|llc|plc|group|gmbh|ag|s\.?a|n\.?v|a?\.?f\.?c)\.?$/i;
/** Between a name and its title, place or subtitle. */
const DIVIDER = /[,:] | [-–—] /;
const GENERATION = /^(?:jr|sr|[ivx]+)\.?$/i;
const MIN_INITIALS = 3;

export const withoutArticle = (name: string): string => name.replace(ARTICLE, '');

export function caseOf(name: string): Case {
  if (isLowerCase(name)) return 'lower';
  return hasCapital(name) && name === name.toUpperCase() ? 'upper' : 'other';
}

export const initialsOf = (words: readonly string[]): string =>
  words.map((word) => /^\p{Lu}/u.exec(word)?.[0] ?? '').join('');

/** A label's short forms. `family` is the item's block of the priors. */
export function shortFormsOf({ text }: Pick<Naming, 'text'>, family: string | undefined): [Form, string][] {
  if (!text.includes(' ') || isLowerCase(text)) return [];
  const parts = text.split(DIVIDER);
  const shortened = [withoutArticle(text), text.replace(LEGAL_FORM, ''), parts[0]!, family === 'CW' && parts.at(-1)];
  const forms = shortened.flatMap((name): [Form, string][] => (name && name !== text ? [['shortened', name]] : []));
  const words = withoutArticle(parts[0]!).split(' ');
  if (words.length < 2) return forms;
  if (family === 'PER') return [...forms, ['surname', words.findLast((word) => !GENERATION.test(word)) ?? '']];
  if (family === 'GRP' || family === 'CORP') {
    forms.push(['firstWord', words[0]!], ['lastWord', words.at(-1)!]);
    if (initialsOf(words).length >= MIN_INITIALS) forms.push(['initials', initialsOf(words)]);
  }
  return forms;
}
