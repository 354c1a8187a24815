import { mkdir, readdir } from 'node:fs/promises';
import { join } from 'node:path';
import {
  type Artifact,
  findArtifact,
  findIntact,
  MANIFEST,
  produce,
  type Recipe,
  requireIntact,
  type StepContext,
} from '../../platform/artifacts.js';
import {
  addVersion,
  changePointer,
  currentOf,
  type Pointer,
  servesAlike,
  type Version,
} from '../../platform/current.js';
import { hashValue, share } from '../../platform/files.js';
import { APPLIED_EDITS_FILE, type Edits, readAppliedEdits, writeAppliedEdits } from './edits.js';
import { readEdits } from './edits-file.js';
import { type GazetteerSummary, requireGazetteer, withGazetteer, type Gazetteer } from '../store/gazetteer.js';

/** A recipe is read at every look-up of its artifact, so more edits than this are stored in it as a hash. */
const MAX_IN_RECIPE = 10_000;

async function linkAll(source: string, destination: string): Promise<void> {
  await mkdir(destination, { recursive: true });
  for (const entry of await readdir(source, { withFileTypes: true })) {
    const from = join(source, entry.name);
    const to = join(destination, entry.name);
    if (entry.isDirectory()) await linkAll(from, to);
    else if (![APPLIED_EDITS_FILE, MANIFEST].includes(entry.name)) await share(from, to);
  }
}

function recipeOf(given: Artifact<GazetteerSummary>, edits: Edits): Recipe {
  const isLong = edits.add.length + edits.block.length > MAX_IN_RECIPE;
  return { kind: 'gazetteer', version: 1, inputs: { base: baseOf(given), edits: isLong ? hashValue(edits) : edits } };
}

/** The version that a gazetteer is with these edits, whether or not `applyEdits` has made it yet. */
export function versionWith(given: Artifact<GazetteerSummary>, edits: Edits): string {
  const { add, block } = readAppliedEdits(given.path);
  if (hashValue({ add, block }) === hashValue(edits)) return given.id;
  return edits.add.length + edits.block.length === 0 ? baseOf(given) : hashValue(recipeOf(given, edits));
}

/**
 * A gazetteer with the home folder's edits in place of any that it had. It is a new artifact, so that whatever was
 * made from it is made again when the edits change. It shares its base's files.
 */
export async function applyEdits<Summary extends GazetteerSummary>(
  context: StepContext,
  given: Artifact<Summary>,
): Promise<Artifact<Summary>> {
  const { lang, edited } = given.summary;
  const base = (edited && findIntact<Summary>(context.home, 'gazetteer', edited.base)) ?? given;
  const edits = readEdits(context.home, lang);
  if (edits.add.length + edits.block.length === 0 && !base.summary.edited) return base;
  const derived = await produce(context, recipeOf(given, edits), async (folder) => {
    requireIntact(base.path, 'full');
    await linkAll(base.path, folder);
    await writeAppliedEdits(folder, edits);
    const counts = await withGazetteer(folder, ({ entries, counts: labels }) => ({ entries, labels }));
    return {
      ...base.summary,
      ...counts,
      edited: { base: baseOf(given), added: edits.add.length, blocked: edits.block.length },
    };
  });
  return given.reused ? derived : { ...derived, reused: false, seconds: given.seconds + derived.seconds };
}

/** Applies the current edits to a version in place, so that edits survive a rollback. */
export async function editVersion(
  context: StepContext,
  version: Version | undefined,
): Promise<Artifact<GazetteerSummary> | undefined> {
  const found = version?.gazetteer && findArtifact<GazetteerSummary>(context.home, 'gazetteer', version.gazetteer);
  if (!found) return undefined;
  const edited = await applyEdits(context, found);
  version.gazetteer = edited.id;
  return edited;
}

export function editCurrent(context: StepContext, lang: string): Promise<Artifact<GazetteerSummary> | undefined> {
  return changePointer(context.home, lang, (pointer) => editVersion(context, currentOf(pointer)));
}

export interface Publication extends Pick<Version, 'by' | 'model' | 'report'> {
  gazetteer: Artifact<GazetteerSummary>;
}

/**
 * Makes a gazetteer current, with the current edits, in one version with the model that was trained on it. Without a
 * new model, the current model stays and keeps the gazetteer that it reads.
 */
export async function publish(
  context: StepContext,
  pointer: Pointer,
  { gazetteer, model, report, by }: Publication,
): Promise<Artifact<GazetteerSummary>> {
  const edited = await applyEdits(context, gazetteer);
  const current = currentOf(pointer);
  const change = {
    gazetteer: edited.id,
    ...(model && { model, modelGazetteer: undefined }),
    ...(report && { report }),
  };
  if (current && servesAlike(current, { ...current, ...change })) Object.assign(current, change);
  else addVersion(pointer, { ...change, by, state: 'published' });
  return edited;
}

/** The id of a gazetteer without its edits. */
export const baseOf = ({ id, summary }: Artifact<GazetteerSummary>): string => summary.edited?.base ?? id;

/** A language's current gazetteer, with the edits as their file has them now. */
export function withCurrentGazetteer<T>(
  home: string,
  lang: string,
  use: (gazetteer: Gazetteer) => T | Promise<T>,
): Promise<T> {
  return withGazetteer(requireGazetteer(home, lang).path, use, { edits: readEdits(home, lang) });
}
