import { randomUUID } from 'node:crypto';
import { existsSync } from 'node:fs';
import { mkdir, rename, rm } from 'node:fs/promises';
import { basename, dirname, join, resolve } from 'node:path';
import { compareWithRecords, type Damage, type Depth, type FileRecords, recordFiles } from './damage/records.js';
import { type FileHints, inspectUnrecorded } from './damage/unrecorded.js';
import { DamagedFile, Failure } from './errors.js';
import { hashValue, readStoredIfWhole, touch, writeJson } from './files.js';
import { hostName } from './home.js';
import { withLock } from './lock.js';
import type { OnProgress } from './progress.js';

export const MANIFEST = 'artifact.json';
const MANIFEST_FORMAT = 1;

export const ARTIFACT_KINDS = [
  'split',
  'extract',
  'gazetteer',
  'diff',
  'coverage',
  'templates',
  'data',
  'text',
  'embedding',
  'features',
  'episode',
  'model',
  'scores',
  'report',
] as const;
export type ArtifactKind = (typeof ARTIFACT_KINDS)[number];

/** A reference to an immutable folder, small enough to pass through a workflow. */
export interface Artifact<Summary> {
  id: string;
  path: string;
  summary: Summary;
  /** The duration of the last attempt. */
  seconds: number;
  reused: boolean;
}

/** What every step is given. */
export interface StepContext {
  home: string;
  onProgress: OnProgress;
}

export interface Recipe {
  kind: ArtifactKind;
  /** Raised whenever the step's code changes what it makes. */
  version: number;
  /** Everything else that the result depends on. */
  inputs: unknown;
}

export function artifactPath(home: string, kind: ArtifactKind, id: string): string {
  return join(home, 'artifacts', kind, id);
}

/** Everything in a text that looks like an artifact's id. */
export const idsIn = (text: string): string[] => [...new Set(text.match(/\b[0-9a-f]{16}\b/g))];

/** Held by whoever makes or deletes the artifact. */
export function artifactLock(home: string, kind: ArtifactKind, id: string): string {
  return join(home, 'locks', `${kind}-${id}`);
}

interface Manifest {
  recipe: Recipe;
  summary: unknown;
  seconds: number;
  /** Release 46d7931 recorded none. */
  files?: FileRecords;
}

function readManifest(folder: string): Manifest | undefined {
  const file = join(folder, MANIFEST);
  return existsSync(file) ? readStoredIfWhole<Manifest>(file, 'the artifact', MANIFEST_FORMAT) : undefined;
}

/** Whatever the state of its files. */
export function findArtifact<Summary>(home: string, kind: ArtifactKind, id: string): Artifact<Summary> | undefined {
  const path = artifactPath(home, kind, id);
  const manifest = readManifest(path);
  return manifest && { id, path, summary: manifest.summary as Summary, seconds: manifest.seconds, reused: true };
}

/** The ids that an artifact was made from. Its files' names do not count: a model has its own copy of each embedding. */
export function sourceIdsOf(folder: string): string[] {
  return idsIn(JSON.stringify({ ...readManifest(folder), files: undefined }));
}

export function damageIn(folder: string, depth: Depth): Damage | undefined {
  const manifest = readManifest(folder);
  if (manifest?.files) return compareWithRecords(folder, manifest.files, depth);
  if (manifest)
    return inspectUnrecorded(folder, basename(dirname(folder)), Object(manifest.summary) as FileHints, depth);
  const file = existsSync(folder) ? join(folder, MANIFEST) : folder;
  return { file, fault: existsSync(file) ? 'is cut off or corrupt' : 'is missing' };
}

/** An artifact that is fit to be reused. */
export function findIntact<Summary>(home: string, kind: ArtifactKind, id: string): Artifact<Summary> | undefined {
  const found = findArtifact<Summary>(home, kind, id);
  return found && !damageIn(found.path, 'full') ? found : undefined;
}

function howToRemake(folder: string): string {
  const { recipe, summary } = readManifest(folder) ?? {};
  const known = { ...Object(recipe?.inputs), ...Object(summary) } as { lang?: string; dropped?: unknown };
  const lang = known.lang ? ` --lang ${known.lang}` : '';
  const isImported = recipe?.kind === 'gazetteer' && known.dropped;
  return isImported
    ? `import the same lists again, with "wikigain gazetteer import${lang}"`
    : `run "wikigain build${lang}" again as before, or the command that made it`;
}

/** Refuses an artifact's folder if it is damaged or gone. Any other folder passes. */
export function requireIntact(folder: string, depth: Depth = 'quick'): void {
  const kind = /\/artifacts\/(\w+)\/[0-9a-f]{16}$/.exec(resolve(folder))?.[1];
  const damage = kind && damageIn(resolve(folder), depth);
  if (!damage) return;
  const cause = `the ${kind} is damaged: this ${damage.file === resolve(folder) ? 'folder' : 'file'} ${damage.fault}`;
  throw new DamagedFile({ file: damage.file, cause, fix: howToRemake(folder) });
}

/** An artifact that an earlier step of the same run made. */
export function requireArtifact<Summary>(home: string, kind: ArtifactKind, id: string): Artifact<Summary> {
  const found = findArtifact<Summary>(home, kind, id);
  if (found) return found;
  const fix = 'run the same command again, with all workers on one home folder';
  throw new Failure({ file: artifactPath(home, kind, id), cause: `the ${kind} is gone`, fix });
}

/** The recipe's artifact, if it has been made and is intact. */
export async function findMade<Summary>(home: string, recipe: Recipe): Promise<Artifact<Summary> | undefined> {
  const id = hashValue(recipe);
  // Pruning spares what a running step has used. A home that cannot be written is not pruned either.
  await touch(artifactPath(home, recipe.kind, id));
  return findIntact(home, recipe.kind, id);
}

/**
 * Returns the recipe's artifact, making it if there is none or it is damaged. `make` fills `folder`, which is
 * published whole. What it leaves in `scratch` survives an interruption, so that the next attempt can resume.
 */
export async function produce<Summary>(
  { home, onProgress }: StepContext,
  recipe: Recipe,
  make: (folder: string, scratch: string) => Summary | Promise<Summary>,
): Promise<Artifact<Summary>> {
  const id = hashValue(recipe);
  const path = artifactPath(home, recipe.kind, id);
  const find = (): Promise<Artifact<Summary> | undefined> => findMade(home, recipe);

  const create = async (): Promise<Artifact<Summary>> => {
    const scratch = join(home, 'work', `${recipe.kind}-${id}`);
    // Locks may not reach across a network's file system, so each host writes in a folder of its own.
    const folder = join(scratch, `result-${hostName()}`);
    await rm(folder, { recursive: true, force: true });
    await mkdir(folder, { recursive: true });
    if (existsSync(path)) onProgress({ task: `making the ${recipe.kind} again, as it is damaged` });
    try {
      const started = performance.now();
      const summary = await make(folder, scratch);
      const seconds = Math.round(performance.now() - started) / 1000;
      const manifest: Manifest = { recipe, summary, seconds, files: recordFiles(folder) };
      await writeJson(join(folder, MANIFEST), { format: MANIFEST_FORMAT, ...manifest });
      await mkdir(dirname(path), { recursive: true });
      // A damaged one stays until now, in case it cannot be made again. It is moved and not overwritten, since other
      // artifacts and running readers share its files.
      if (existsSync(path) && !(await find())) await rename(path, join(scratch, `damaged-${randomUUID()}`));
      await rename(folder, path);
      await rm(scratch, { recursive: true, force: true });
      return { id, path, summary, seconds, reused: false };
    } catch (error) {
      await rm(folder, { recursive: true, force: true });
      return (await find()) ?? Promise.reject(error);
    }
  };
  const onWait = (): void => onProgress({ task: `waiting for another process that is making the same ${recipe.kind}` });
  return (
    (await find()) ?? withLock(artifactLock(home, recipe.kind, id), async () => (await find()) ?? create(), onWait)
  );
}
