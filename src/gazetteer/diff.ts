import { join } from 'node:path';
import { type Artifact, produce, type StepContext } from '../platform/artifacts.js';
import { getOrCreate } from '../platform/collections.js';
import { writeCsv } from '../platform/csv.js';
import { qid } from '../wikidata/item.js';
import type { Entry } from './store/entries.js';
import { type Gazetteer, type GazetteerSummary, withGazetteer } from './store/gazetteer.js';

const FILE = 'diff.csv';
const SAMPLES = 10;

/** A relinked name has the same label and other items, as after a merge. */
export const CHANGES = ['added', 'removed', 'relabelled', 'relinked'] as const;
type Counts = Record<(typeof CHANGES)[number], number>;

export interface Difference {
  change: keyof Counts;
  name: string;
  label: string;
  ids: string[];
  /** The label or the items that it had. */
  was?: string;
}

export interface Diff extends Counts {
  /** Null for a language's first version. */
  from: string | null;
  to: string;
  labels: Record<string, Counts>;
  /** The first few of each change. */
  samples: Difference[];
  /** A CSV file with them all. */
  file: string;
}

const idsOf = ({ items }: Entry): string[] => items.map(qid);
const noCounts = (): Counts => ({ added: 0, removed: 0, relabelled: 0, relinked: 0 });
const lacking = (entries: Entry[], others: Entry[]): Entry[] =>
  entries.filter(({ label }) => !others.some((other) => other.label === label));

/** A name's lost labels are paired with its gained ones, so that added minus removed is the change in size. */
function* differences(from: Gazetteer | undefined, to: Gazetteer): Generator<Difference> {
  // Versions from two releases may differ in their normal forms.
  const entriesIn = (other: Gazetteer | undefined, { key, name }: Entry): Entry[] =>
    other?.entriesOf(from?.keyOf === to.keyOf ? key : other.keyOf(name)) ?? [];
  const partnerOf = ({ key, label }: Entry, gazetteer: Gazetteer, others: Entry[]): Entry | undefined => {
    const all = gazetteer.entriesOf(key);
    return lacking(others, all)[lacking(all, others).findIndex((entry) => entry.label === label)];
  };
  for (const label of to.labels) {
    for (const entry of to.entriesUnder(label)) {
      const before = entriesIn(from, entry);
      const row = { name: entry.name, label, ids: idsOf(entry) };
      const same = before.find((entry) => entry.label === label);
      const lost = !same && before.length > 0 && partnerOf(entry, to, before);
      if (lost) yield { change: 'relabelled', ...row, was: lost.label };
      else if (!same) yield { change: 'added', ...row };
      else if (same.items.toSorted().join() !== entry.items.toSorted().join())
        yield { change: 'relinked', ...row, was: idsOf(same).join(' ') };
    }
  }
  for (const label of from?.labels ?? []) {
    for (const entry of from!.entriesUnder(label)) {
      const after = entriesIn(to, entry);
      if (!after.some((entry) => entry.label === label) && !partnerOf(entry, from!, after))
        yield { change: 'removed', name: entry.name, label, ids: idsOf(entry) };
    }
  }
}

/** Streams both versions from disk. */
export async function diffGazetteers(
  context: StepContext,
  from: Artifact<GazetteerSummary> | undefined,
  to: Artifact<GazetteerSummary>,
): Promise<Diff> {
  const inputs = { from: from?.id ?? null, to: to.id };
  const { path, summary } = await produce(context, { kind: 'diff', version: 1, inputs }, async (folder) => {
    context.onProgress({ task: 'comparing the versions' });
    const totals = noCounts();
    const labels = new Map<string, Counts>();
    const samples: Difference[] = [];
    function* rows(before: Gazetteer | undefined, after: Gazetteer): Generator<(string | undefined)[]> {
      for (const difference of differences(before, after)) {
        if (totals[difference.change]++ < SAMPLES) samples.push(difference);
        getOrCreate(labels, difference.label, noCounts)[difference.change]++;
        yield [difference.change, difference.name, difference.label, difference.ids.join(' '), difference.was];
      }
    }
    await withGazetteer(to.path, (after) => {
      const write = (before?: Gazetteer): Promise<void> =>
        writeCsv(join(folder, FILE), ['change', 'name', 'label', 'ids', 'was'], rows(before, after));
      return from ? withGazetteer(from.path, write) : write();
    });
    return { ...totals, labels: Object.fromEntries(labels), samples };
  });
  return { ...inputs, ...summary, file: join(path, FILE) };
}
