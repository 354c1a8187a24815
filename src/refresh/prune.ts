import { statSync } from 'node:fs';
import { mkdir, rename, rm } from 'node:fs/promises';
import { join } from 'node:path';
import { readParameters } from '../gazetteer/selection/parameters-file.js';
import type { GazetteerSummary } from '../gazetteer/store/gazetteer.js';
import {
  ARTIFACT_KINDS,
  type ArtifactKind,
  artifactLock,
  artifactPath,
  damageIn,
  findArtifact,
  idsIn,
  sourceIdsOf,
} from '../platform/artifacts.js';
import { sum } from '../platform/collections.js';
import {
  builtLanguages,
  changePointer,
  idsOf,
  type Pointer,
  publishedOf,
  readPointer,
  type Version,
} from '../platform/current.js';
import { filesIn } from '../platform/damage/records.js';
import { namesIn } from '../platform/files.js';
import { ABANDONED_MS, endLeases, readLeases } from '../platform/leases.js';
import { tryLock, withLock } from '../platform/lock.js';
import { publishedReports } from '../platform/published-reports.js';
import { isOpenElsewhere } from '../platform/sqlite.js';
import { baseExtractIds } from '../wikidata/extract.js';

/** Small, and either slow to make again or named by their paths. */
const ALWAYS_KEPT: ArtifactKind[] = ['split', 'templates'];
/** These are kept for as long as all their sources are. */
const DERIVED: ArtifactKind[] = ['diff', 'coverage', 'data', 'scores'];
/** Their databases are hard links to one file, which is open whenever any of them is. */
const LINKED: ArtifactKind[] = ['embedding', 'model'];

export interface PruneOptions {
  /** How many versions before the current one. */
  keep: number;
  /** Whether to delete models that no version has had, such as `train`'s. Copies of them may be reading their gazetteers. */
  otherModels?: boolean;
  dryRun?: boolean;
}

export interface Pruned {
  removed: { kind: ArtifactKind; id: string; bytes: number }[];
  /** Files that versions share are counted for each. */
  bytes: number;
  kept: number;
}

interface StoredArtifact {
  kind: ArtifactKind;
  id: string;
  path: string;
  /** The ids of what it was made from. */
  sources: string[];
  /** Made from the user's lists, of which it may be the only copy. */
  isImported: boolean;
}

function storedArtifacts(home: string): Map<string, StoredArtifact> {
  const stored = ARTIFACT_KINDS.flatMap((kind) =>
    namesIn(join(home, 'artifacts', kind)).flatMap((id): StoredArtifact[] => {
      const { path, summary } = findArtifact<Partial<GazetteerSummary>>(home, kind, id) ?? {};
      if (!path) return [];
      const isImported = kind === 'gazetteer' && !!summary?.dropped && !summary.edited;
      const extract = kind === 'gazetteer' && !damageIn(path, 'quick') ? readParameters(path)?.extract : undefined;
      return [{ kind, id, path, isImported, sources: [...sourceIdsOf(path), ...idsIn(extract ?? '')] }];
    }),
  );
  return new Map(stored.map((stored) => [stored.id, stored]));
}

/** The current version, as many before it as are kept, and as many of those that were held or rolled back. */
function keptVersions(pointer: Pointer, keep: number): Version[] {
  const others = pointer.versions.filter(({ state }) => state !== 'published');
  const kept = [...publishedOf(pointer).slice(-keep - 1), ...others.slice(Math.max(0, others.length - keep))];
  return pointer.versions.filter((version) => kept.includes(version));
}

const idsOfVersions = (versions: readonly Version[]): string[] => idsIn(JSON.stringify(versions.map(idsOf)));

function withSources(stored: ReadonlyMap<string, StoredArtifact>, ids: readonly string[]): Set<string> {
  const reached = new Set(ids);
  for (const id of reached) for (const source of stored.get(id)?.sources ?? []) reached.add(source);
  return reached;
}

/** Whether a running step has touched it, or some process has one of its databases open. */
function isBusy({ kind, path }: StoredArtifact, since: number): boolean {
  const databases = LINKED.includes(kind) ? [] : filesIn(path).filter((file) => file.endsWith('.sqlite'));
  return statSync(path).mtimeMs >= since || databases.some(isOpenElsewhere);
}

function findUnused(home: string, { keep, otherModels }: PruneOptions): { unused: StoredArtifact[]; total: number } {
  // In this order, whatever is made or published meanwhile is either not listed or is seen to be in use.
  const stored = storedArtifacts(home);
  const leased = readLeases(home);
  const all = [...stored.values()];
  const pointers = builtLanguages(home).map((lang) => readPointer(home, lang));
  const versioned = withSources(stored, idsOfVersions(pointers.flatMap(({ versions }) => versions)));
  const isKept = (stored: StoredArtifact): boolean =>
    ALWAYS_KEPT.includes(stored.kind) ||
    (stored.kind === 'model' && !otherModels && !versioned.has(stored.id)) ||
    // Its version was lost with a damaged pointer.
    (stored.isImported && !versioned.has(stored.id)) ||
    isBusy(stored, leased.since);
  const inUse = withSources(stored, [
    ...idsOfVersions(pointers.flatMap((pointer) => keptVersions(pointer, keep))),
    ...publishedReports(home).map(({ report }) => report),
    ...baseExtractIds(home),
    ...leased.ids,
    ...all.filter(isKept).map(({ id }) => id),
  ]);
  const followsItsSources = ({ kind, sources }: StoredArtifact): boolean => {
    const known = sources.filter((id) => stored.has(id));
    return DERIVED.includes(kind) && known.length > 0 && known.every((id) => inUse.has(id));
  };
  return { unused: all.filter((stored) => !inUse.has(stored.id) && !followsItsSources(stored)), total: all.length };
}

/** Renames the folder before deleting it, so that no reader finds it half deleted. */
async function remove(home: string, { kind, id }: StoredArtifact, since: number): Promise<boolean> {
  const path = artifactPath(home, kind, id);
  const trash = join(home, 'work', 'pruned');
  const release = tryLock(artifactLock(home, kind, id));
  if (!release) return false;
  try {
    if (statSync(path).mtimeMs >= since) return false;
    await rm(trash, { recursive: true, force: true });
    await mkdir(join(home, 'work'), { recursive: true });
    await rename(path, trash);
    await rm(trash, { recursive: true });
    return true;
  } finally {
    release();
  }
}

/** Deletes the checkpoints and leases of runs that were never resumed. */
async function removeAbandoned(home: string): Promise<void> {
  for (const run of readLeases(home).abandoned) await endLeases(home, run);
  for (const name of namesIn(join(home, 'work'))) {
    const folder = join(home, 'work', name);
    const release = tryLock(join(home, 'locks', name));
    const written = statSync(folder, { throwIfNoEntry: false })?.mtimeMs ?? Infinity;
    if (release && written < Date.now() - ABANDONED_MS) await rm(folder, { recursive: true });
    release?.();
  }
}

/** Deletes the artifacts that no kept version, unfinished workflow or running process has a use for. */
export function prune(home: string, options: PruneOptions): Promise<Pruned> {
  return withLock(join(home, 'locks', 'prune'), async () => {
    const started = Date.now();
    const { unused, total } = findUnused(home, options);
    // The versions go first, so that no rollback can choose one whose files are about to go.
    const unusedById = new Map(unused.map((stored) => [stored.id, stored]));
    const expired = new Set(unusedById.keys());
    for (const lang of options.dryRun ? [] : builtLanguages(home)) {
      await changePointer(home, lang, (pointer) => {
        for (const id of withSources(unusedById, idsOfVersions(keptVersions(pointer, options.keep))))
          expired.delete(id);
        pointer.versions = pointer.versions.filter(
          (version) => !idsOfVersions([version]).some((id) => expired.has(id)),
        );
      });
    }
    const removed: Pruned['removed'] = [];
    for (const stored of unused.filter(({ id }) => expired.has(id))) {
      const bytes = sum(filesIn(stored.path).map((file) => statSync(file).size));
      if (options.dryRun || (await remove(home, stored, started)))
        removed.push({ kind: stored.kind, id: stored.id, bytes });
    }
    if (!options.dryRun) await removeAbandoned(home);
    return { removed, bytes: sum(removed.map(({ bytes }) => bytes)), kept: total - removed.length };
  });
}
