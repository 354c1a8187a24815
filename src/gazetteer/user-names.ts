import { InputError, type Problem, quote } from '../platform/errors.js';
import { normalForm } from '../text/normal-form.js';
import { isItemId, itemNumber } from '../wikidata/item.js';

/* What a name, a label and an id may be, wherever a user writes one. */

export type Place = Pick<Problem, 'file' | 'line'>;

export function checkLabel(label: string, place: Place): string {
  if (/^[^\s\p{Cc}]+$/u.test(label)) return label.normalize();
  const cause = `${quote(label)} cannot be a label: ${label ? 'it has a space' : 'it is empty'}`;
  throw new InputError({ ...place, cause, fix: 'use a label such as PER or creative-work' });
}

export function itemOf(id: unknown, place: Place): number {
  if (isItemId(id)) return itemNumber(id as string);
  throw new InputError({
    ...place,
    cause: `${quote(String(id))} is not a Wikidata item`,
    fix: 'write ids such as Q42',
  });
}

/** The name's key. A name that has none is refused. */
export function requireKey(name: string, place: Place = {}): string {
  const key = normalForm(name);
  if (key) return key;
  throw new InputError({
    ...place,
    cause: `${quote(name)} cannot be matched`,
    fix: 'give a name with a letter or digit in it',
  });
}
