import { baseOf, editCurrent, editVersion } from '../gazetteer/apply-edits.js';
import type { GazetteerSummary } from '../gazetteer/store.js';
import { type Artifact, findArtifact, type StepContext } from '../platform/artifacts.js';
import {
  addVersion,
  changePointer,
  currentOf,
  isSamePair,
  type Pointer,
  readCurrent,
  type Version,
} from '../platform/current.js';
import { type Measures, objections } from './guard.js';
import type { Bounds } from './settings.js';

/** A gazetteer, and the model that reads it. */
export interface Pair {
  gazetteer: Artifact<GazetteerSummary>;
  model?: string | undefined;
}

export interface Ruling {
  status: 'published' | 'held' | 'unchanged';
  /** What the guard has against it. One that is forced is published in spite of them. */
  reasons: string[];
  /** Null if nothing was published before. */
  before: Measures | null;
  after: Measures;
}

export interface Hearing extends Pick<Ruling, 'before' | 'after'> {
  lang: string;
  served: Pair | undefined;
  candidate: Pair;
  /** The candidate's model's. */
  report?: string | undefined;
  bounds: Bounds;
  force: boolean;
  run: string;
}

/** What a language uses now, with the user's latest edits, as a candidate has them. */
export async function readServed(context: StepContext, lang: string): Promise<Pair | undefined> {
  const gazetteer = await editCurrent(context, lang);
  return gazetteer && { gazetteer, model: readCurrent(context.home, lang).model };
}

const idsOf = (pair: Pair | undefined): Pick<Version, 'gazetteer' | 'model'> => ({
  gazetteer: pair?.gazetteer.id,
  model: pair?.model,
});

/** What speaks against a candidate whatever its figures. */
function doubts(home: string, { versions }: Pointer, { served, candidate }: Hearing): string[] {
  const isNewModel = candidate.model !== served?.model;
  const isCandidate = ({ gazetteer = '', model }: Version): boolean => {
    const found = findArtifact<GazetteerSummary>(home, 'gazetteer', gazetteer);
    return isNewModel ? model === candidate.model : !!found && baseOf(found) === baseOf(candidate.gazetteer);
  };
  // One that is still published was not what a rollback undid.
  const same = versions.filter((own) => own.state !== 'held' && isCandidate(own));
  return [
    ...(same.at(-1)?.state === 'rolled back' ? ['it was published before, and rolled back'] : []),
    ...(served?.gazetteer.summary.dropped && !isNewModel
      ? ['it would replace a gazetteer that was imported from lists']
      : []),
  ];
}

/** Publishes a candidate or holds it back. Undefined if what is served has changed since it was measured. */
export function rule(context: StepContext, hearing: Hearing): Promise<Ruling | undefined> {
  const { lang, served, candidate, report, before, after, bounds, force, run } = hearing;
  const [ids, isNewModel] = [idsOf(candidate), candidate.model !== served?.model];
  return changePointer(context.home, lang, async (pointer): Promise<Ruling | undefined> => {
    const current = currentOf(pointer);
    // An earlier attempt at this step published it, and was killed before it could say so.
    if (current?.run === run && isSamePair(current, ids) && !isSamePair(idsOf(served), ids))
      return { status: 'published', reasons: current.reasons ?? [], before, after };
    if (!isSamePair(current, idsOf(served))) return undefined;
    if (served && !isNewModel && baseOf(served.gazetteer) === baseOf(candidate.gazetteer))
      return { status: 'unchanged', reasons: [], before, after };

    const reasons = [...objections(before, after, bounds), ...doubts(context.home, pointer, hearing)];
    const status = reasons.length === 0 || (force && after.entries > 0) ? 'published' : 'held';
    const change = {
      ...ids,
      modelGazetteer: isNewModel || !ids.model ? undefined : ids.gazetteer,
      ...(report && { report }),
      reasons: reasons.length > 0 ? reasons : undefined,
    };
    pointer.versions = pointer.versions.filter((own) => own.state !== 'held' || !isSamePair(own, ids));
    // A refresh's gazetteer and its model are one version, so one rollback undoes both.
    if (status === 'published' && current?.run === run) Object.assign(current, change);
    else addVersion(pointer, { ...change, by: 'refresh', state: status, run });
    await editVersion(context, currentOf(pointer));
    return { status, reasons, before, after };
  });
}
