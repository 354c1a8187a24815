import { existsSync } from 'node:fs';
import { join } from 'node:path';
import { getOrCreate } from '../../platform/collections.js';
import { readStored, writeJson } from '../../platform/files.js';
import { utf8Of } from '../../text/keyed-tokens.js';
import type { NormalForm } from '../../text/normal-form.js';
import { spellingsOf } from '../../text/spellings.js';
import { itemNumber } from '../../wikidata/item.js';
import { type Entry, packConditions } from '../store/entries.js';
import { decodeFacts, encodeFacts, type Fact } from '../store/facts.js';
import { NOWHERE, type Trie } from '../store/trie.js';

/** The file in a gazetteer's folder with the edits that apply on top of its entries. */
export const APPLIED_EDITS_FILE = 'edits.json';
const FORMAT = 1;

export interface Edit {
  name: string;
  /** A block without a label applies to all of the name's labels. */
  label?: string | undefined;
  id?: string | undefined;
}

/** Blocks remove a gazetteer's own entries, and then the added names are put in. */
export interface Edits {
  add: Edit[];
  block: Edit[];
}

/** What the edits do to one key. */
export interface Change extends Edits {
  before: Entry[];
  after: Entry[];
}

export function readAppliedEdits(folder: string): Edits {
  const file = join(folder, APPLIED_EDITS_FILE);
  if (!existsSync(file)) return { add: [], block: [] };
  return readStored<Edits>(file, 'the file of edits', FORMAT);
}

export function writeAppliedEdits(folder: string, edits: Edits): Promise<void> {
  return writeJson(join(folder, APPLIED_EDITS_FILE), { format: FORMAT, ...edits });
}

export const blocks = ({ block }: Edits, label: string): boolean =>
  block.some((edit) => (edit.label ?? label) === label);

export function changesOf(edits: Edits, keyOf: NormalForm, entriesOf: (key: string) => Entry[]): Map<string, Change> {
  const changes = new Map<string, Change>();
  for (const section of ['add', 'block'] as const) {
    for (const edit of edits[section]) {
      const key = keyOf(edit.name);
      if (!key) continue;
      getOrCreate(changes, key, () => ({ add: [], block: [], before: entriesOf(key), after: [] }))[section].push(edit);
    }
  }
  for (const [key, change] of changes) {
    const byLabel = new Map(
      change.before.filter(({ label }) => !blocks(change, label)).map((entry) => [entry.label, entry]),
    );
    const latestNames = new Map(change.add.map(({ name, label = '' }) => [label, name]));
    for (const [label, name] of latestNames) {
      // The user's ids come first, in the order that they were given.
      const own = change.add.flatMap((edit) => (edit.id && edit.label === label ? itemNumber(edit.id) : []));
      const items = [...new Set([...own, ...(byLabel.get(label)?.items ?? [])])];
      byLabel.set(label, { key, label, name, items, typical: true, how: 'added', singleUse: false });
    }
    change.after = [...byLabel.values()].sort((a, b) => (a.label < b.label ? -1 : 1));
  }
  return changes;
}

/** Edits the trie in memory, so that an edit costs the same in a gazetteer of any size. */
export function patchTrie(trie: Trie, changes: Map<string, Change>, labels: readonly string[], lang: string): void {
  const update = (key: string, change: (facts: Fact[]) => Fact[]): void => {
    const offset = trie.walkKey(trie.root, utf8Of(key));
    const facts = change(offset === NOWHERE ? [] : decodeFacts(trie.bytes, trie.valueAt(offset)));
    trie.set(utf8Of(key), encodeFacts(facts), (start) => encodeFacts(decodeFacts(trie.bytes, start)));
  };
  const factOf = ({ label, items, singleUse }: Entry, kind: Fact['kind']): Fact => ({
    kind,
    label: labels.indexOf(label),
    singleUse,
    items,
  });

  for (const [key, { before, after, add, block }] of changes) {
    update(key, (facts) => [
      ...facts.filter(({ kind }) => kind === 'spelling' || (kind === 'ordinary' && add.length === 0)),
      ...after.map((entry) => factOf(entry, entry.how)),
      ...after.flatMap((entry) =>
        entry.conditions ? factOf({ ...entry, items: [packConditions(entry.conditions)] }, 'conditions') : [],
      ),
      ...(block.length > 0 ? [{ kind: 'blocked', label: 0, singleUse: false, items: [] } satisfies Fact] : []),
    ]);
    for (const spelling of spellingsOf(key, lang)) {
      update(spelling, (facts) => {
        // Several names may share a spelling, and each has its own fact.
        for (const entry of before) {
          const encoded = encodeFacts([factOf(entry, 'spelling')]).join();
          const index = facts.findIndex((fact) => encodeFacts([fact]).join() === encoded);
          if (index >= 0) facts.splice(index, 1);
        }
        return [...facts, ...after.map((entry) => factOf(entry, 'spelling'))];
      });
    }
  }
}
