// How the training steps are divided among real and generated sentences, and in what order they come.
import { range, sum } from '../../platform/collections.js';

/** Only queries teach a model the style of searches, and labels that the corpus lacks. */
const MIN_QUERY_SHARE = 0.15;
/** After its first pass, the corpus keeps this share for as long as its epochs last. */
const MIN_CORPUS_SHARE = 0.5;
/** A model that is trained further has read the corpus, so the new text comes before it. */
const CONTINUED_TEXT_SHARE = 0.7;

/** `text` is unlabelled text with partial labels, and `replaced` is sentences with other names in them. */
export const GROUPS = ['corpus', 'queries', 'replaced', 'text'] as const;
export type Group = (typeof GROUPS)[number];
export type ByGroup<T = number> = Record<Group, T>;

export const byGroup = <T>(valueOf: (group: Group) => T): ByGroup<T> =>
  Object.fromEntries(GROUPS.map((group) => [group, valueOf(group)])) as ByGroup<T>;

export const totalOf = (counts: ByGroup): number => sum(Object.values(counts));

/** The fewest steps in which the corpus is read once. */
export const stepsForOnePass = ({ corpus, queries }: ByGroup): number =>
  queries > 0 ? Math.ceil(corpus / (1 - MIN_QUERY_SHARE)) : corpus;

/** Divides `steps`, which must be within the epochs. `batches` has each group's batches in one epoch. */
export function divideSteps(steps: number, batches: ByGroup, epochs: number, isContinued = false): ByGroup {
  const most = byGroup((group) => epochs * batches[group]);
  const text = isContinued ? Math.min(most.text, Math.ceil(CONTINUED_TEXT_SHARE * steps)) : 0;
  const queries = Math.min(most.queries, Math.floor(MIN_QUERY_SHARE * (steps - text)));
  const wanted = Math.max(batches.corpus, Math.ceil(MIN_CORPUS_SHARE * steps));
  const shares = { corpus: Math.min(most.corpus, steps - text - queries, wanted), queries, replaced: 0, text };
  // The rest goes to each group in proportion to what its epochs have left.
  let left = steps - totalOf(shares);
  let room = totalOf(most) - totalOf(shares);
  for (const group of GROUPS) {
    const groupRoom = most[group] - shares[group];
    const more = groupRoom && Math.round((left * groupRoom) / room);
    shares[group] += more;
    left -= more;
    room -= groupRoom;
  }
  return shares;
}

/** Each step's group, and how many of that group came before. The corpus comes ever more often, so it has the last word. */
export function orderSteps(shares: ByGroup): { group: Group; done: number }[] {
  const steps = GROUPS.flatMap((group) =>
    range(shares[group]).map((done) => {
      const progress = (done + 0.5) / shares[group];
      return { group, done, time: group === 'corpus' ? Math.sqrt(progress) : progress };
    }),
  );
  return steps.sort((a, b) => a.time - b.time);
}
