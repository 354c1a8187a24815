// The items that a name may stand for.
import { blocks } from '../gazetteer/edits/edits.js';
import type { Case, Form } from '../gazetteer/items/layout.js';
import type { Namesake, StoredItem } from '../gazetteer/items/store.js';
import type { Gazetteer } from '../gazetteer/store/gazetteer.js';
import { getOrCreate } from '../platform/collections.js';
import { itemNumber } from '../wikidata/item.js';
import { type Rewrite, rewritesOf } from './rewrites.js';

export interface Candidate {
  item: StoredItem;
  form: Form;
  nameCase: Case;
  rewrite: Rewrite;
  /** How many items the same key leads to in the same form. */
  namesakes: number;
  /** The labels under which the gazetteer lists it by this name. */
  listedAs: string[];
  /** Those under which the user added it. */
  addedAs: string[];
}

/** A longer span is no name. */
const LONGEST_NAME = 250;
const MAX_LISTED = 10;
/** A part of a mention is a long shot, and each item that it leads to takes time to read and weigh. */
const MAX_FOR_PART = 8;
/** What an item counts as having, in a gazetteer that does not keep its items. */
const USUAL_NAMES = 3;

/** These guess at another name, and so lead to no entry of the user's. */
const GUESSES: Rewrite[] = ['plural', 'demonym', 'qualified', 'part'];

/** An item that is known only from an entry: the user's, an imported list's, or one of the first release. */
export function unstoredItem(id: number, name: string, label: string): StoredItem {
  return {
    id,
    name,
    description: null,
    kind: { classes: [], labels: { [label]: 1 } },
    sitelinks: 0,
    names: USUAL_NAMES,
  };
}

/** Each item once, by the most direct way to it. Those that the user blocked under this name are left out. */
export function candidatesOf(name: string, gazetteer: Gazetteer): Candidate[] {
  if (name.length > LONGEST_NAME) return [];
  const { items } = gazetteer;
  const found = new Map<number, Candidate>();
  const add = (item: StoredItem, form: Form, nameCase: Case, rewrite: Rewrite, namesakes: number): Candidate =>
    getOrCreate(found, item.id, () => ({ item, form, nameCase, rewrite, namesakes, listedAs: [], addedAs: [] }));
  const addListed = (id: number, listed: { name: string; label: string }, form: Form, rewrite: Rewrite): Candidate =>
    add(items?.get(id) ?? unstoredItem(id, listed.name, listed.label), form, 'other', rewrite, 1);

  for (const [key, rewrite] of rewritesOf(name, gazetteer.lang, gazetteer.keyOf)) {
    const isName = [...found.values()].some((other) => other.rewrite === 'none' && other.form === 'label');
    if (rewrite === 'part' && isName) continue;
    const edits = gazetteer.editsOf(key);
    const isBlocked = ({ id }: Namesake): boolean =>
      edits!.block.some(({ label }) => label === undefined) ||
      edits!.before.some((entry) => blocks(edits!, entry.label) && entry.items.includes(id));
    const namesakes = (items?.namesakesOf(key) ?? []).filter((namesake) => !edits || !isBlocked(namesake));
    for (const { id, form, nameCase } of rewrite === 'part' ? namesakes.slice(0, MAX_FOR_PART) : namesakes) {
      const item = items!.get(id)!;
      if (rewrite === 'demonym' && (!item.kind.isWellKnown || nameCase === 'upper')) continue;
      add(item, form, nameCase, rewrite, namesakes.filter((each) => each.form === form).length);
    }
    // An entry of the user's wins, so it must not be reached from a mention that is itself a name.
    if (GUESSES.includes(rewrite) || (rewrite !== 'none' && isName)) continue;
    for (const entry of gazetteer.entriesOf(key)) {
      // The store has left out the least likely of many namesakes.
      const listed = entry.items.filter((id, rank) => found.has(id) || rank < MAX_LISTED);
      for (const id of listed)
        addListed(id, entry, entry.typical ? 'label' : 'alias', rewrite).listedAs.push(entry.label);
    }
    for (const { name: added, label = '', id } of edits?.add ?? [])
      if (id) addListed(itemNumber(id), { name: added, label }, 'label', rewrite).addedAs.push(label);
  }

  // The matcher knows sounds, and the spellings of names that have no stored items.
  for (const { label, ids, how } of gazetteer.matchName(name)) {
    const rewrite = how === 'sound' ? 'sound' : how === 'inflection' ? 'inflected' : 'none';
    for (const id of ids.slice(0, MAX_LISTED))
      addListed(itemNumber(id), { name, label }, how === 'sound' ? 'label' : 'spelling', rewrite).listedAs.push(label);
  }
  return [...found.values()];
}
