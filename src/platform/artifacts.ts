import { existsSync } from 'node:fs';
import { mkdir, rename, rm } from 'node:fs/promises';
import { dirname, join } from 'node:path';
import { checkFormat } from './errors.js';
import { hashValue, readJson, writeJson } from './files.js';
import { withLock } from './lock.js';
import type { OnProgress } from './progress.js';

const MANIFEST = 'artifact.json';
const MANIFEST_FORMAT = 1;

export type ArtifactKind =
  'split' | 'extract' | 'gazetteer' | 'coverage' | 'templates' | 'data' | 'model' | 'scores' | 'report';

/** A reference to an immutable folder, small enough to pass through a workflow. */
export interface Artifact<Summary> {
  id: string;
  path: string;
  summary: Summary;
  /** How long the attempt that finished it took. */
  seconds: number;
  reused: boolean;
}

/** What a step needs of its surroundings. */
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

export function findArtifact<Summary>(home: string, kind: ArtifactKind, id: string): Artifact<Summary> | undefined {
  const path = artifactPath(home, kind, id);
  const file = join(path, MANIFEST);
  if (!existsSync(file)) return undefined;
  const { format, summary, seconds } = readJson<{ format: number; summary: Summary; seconds: number }>(file);
  checkFormat(file, 'the artifact', format, MANIFEST_FORMAT);
  return { id, path, summary, seconds, reused: true };
}

/**
 * Returns the recipe's artifact, making it if there is none. `make` fills `folder`, which is published whole.
 * What it leaves in `scratch` survives an interruption, so that the next attempt can resume from it.
 */
export async function produce<Summary>(
  { home, onProgress }: StepContext,
  recipe: Recipe,
  make: (folder: string, scratch: string) => Summary | Promise<Summary>,
): Promise<Artifact<Summary>> {
  const id = hashValue(recipe);
  const name = `${recipe.kind}-${id}`;
  const find = (): Artifact<Summary> | undefined => findArtifact(home, recipe.kind, id);

  const create = async (): Promise<Artifact<Summary>> => {
    const path = artifactPath(home, recipe.kind, id);
    const scratch = join(home, 'work', name);
    const folder = join(scratch, 'result');
    await rm(folder, { recursive: true, force: true });
    await mkdir(folder, { recursive: true });
    const started = performance.now();
    const summary = await make(folder, scratch);
    const seconds = Math.round(performance.now() - started) / 1000;
    await writeJson(join(folder, MANIFEST), { format: MANIFEST_FORMAT, recipe, summary, seconds });
    await mkdir(dirname(path), { recursive: true });
    await rename(folder, path);
    await rm(scratch, { recursive: true, force: true });
    return { id, path, summary, seconds, reused: false };
  };
  const onWait = (): void => onProgress({ task: `waiting for another process that is making the same ${recipe.kind}` });
  return find() ?? withLock(join(home, 'locks', name), async () => find() ?? create(), onWait);
}
