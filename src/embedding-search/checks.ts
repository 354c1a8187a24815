import { existsSync } from 'node:fs';
import { join } from 'node:path';
import { hashCorpus } from '../corpus/files.js';
import type { GazetteerSummary } from '../gazetteer/store/gazetteer.js';
import { requireArtifact, type StepContext } from '../platform/artifacts.js';
import { InputError } from '../platform/errors.js';
import { hashValue } from '../platform/files.js';
import { settingsFile } from '../platform/home.js';
import { count, percent } from '../text/figures.js';
import { checkLabels } from '../model/build.js';
import { CARD_FILE } from '../model/card.js';
import { encoderIdentity, fetchEncoder } from '../model/pretrained/hub.js';
import { readOutOfFold } from '../model/out-of-fold.js';
import { prepareEmbedding, type SearchTask } from './candidates/candidates.js';
import { prepareText } from './candidates/character-text.js';
import { readSearchCorpus, type SearchCorpus } from './corpus.js';
import type { Candidate, CandidateOf } from './settings.js';
import { WordVectors } from './candidates/word-vectors.js';

/** Below this share of a corpus's words, the vectors are likely of another language. */
const MIN_COVERAGE = 0.5;

export interface CheckedCandidates {
  /** They hold the ids of the artifacts that the check made, so those are leased while the run lasts. */
  identities: string[];
  fingerprint: string;
  warnings: string[];
}

interface Checked {
  /** The same for two candidates that would give the same vectors. */
  identity: unknown;
  warning?: string | false;
}

function leakWarning({ name, encoder, training }: CandidateOf<'transformer'>, corpus: SearchCorpus): string | false {
  if (training || !encoder || !existsSync(join(encoder, CARD_FILE))) return false;
  const unseen = readOutOfFold(encoder);
  const others = corpus.heldOut.filter(({ tokens }) => !(hashValue(tokens) in unseen)).length;
  const risk = 'if it learned from them, the search will favour it';
  return others > 0 && `${name} did not hold out ${count(others)} of the sentences that give the rewards: ${risk}`;
}

async function check(
  context: StepContext,
  candidate: Candidate,
  task: SearchTask,
  corpus: SearchCorpus,
): Promise<Checked> {
  if (candidate.kind === 'transformer') {
    const { encoder, training } = candidate;
    if (encoder) await fetchEncoder(encoder, context.onProgress);
    const identity = [encoder && (await encoderIdentity(encoder)), training];
    return { identity, warning: leakWarning(candidate, corpus) };
  }
  if (candidate.kind === 'characterModel')
    return { identity: [(await prepareText(context, candidate, task.train)).id, candidate.hiddenSize] };
  if (candidate.kind === 'gazetteer') {
    const gazetteer = requireArtifact<GazetteerSummary>(context.home, 'gazetteer', task.gazetteer!);
    checkLabels(corpus.labels, gazetteer, task.train);
  }
  const { id, path, summary } = await prepareEmbedding(context, candidate, task);
  if (candidate.kind !== 'wordVectors') return { identity: id };
  const vectors = new WordVectors(path, summary.width);
  const share = vectors.coverageOf(corpus.windows);
  vectors.dispose();
  const warning = `${candidate.name} has vectors for only ${percent(share)} of the corpus's words`;
  return { identity: id, warning: share < MIN_COVERAGE && warning };
}

/** Reads every file that the candidates name, so that a bad one is refused before any training. */
export async function checkCandidates(
  context: StepContext,
  { candidates, ...task }: SearchTask & { candidates: Candidate[] },
): Promise<CheckedCandidates> {
  const corpus = await readSearchCorpus(task.train);
  const identities: string[] = [];
  const warnings: string[] = [];
  for (const candidate of candidates) {
    const { identity, warning } = await check(context, candidate, task, corpus);
    const duplicate = candidates[identities.indexOf(JSON.stringify(identity))];
    if (duplicate)
      throw new InputError({
        file: settingsFile(context.home),
        cause: `the candidates ${duplicate.name} and ${candidate.name} are the same`,
        fix: 'remove one of them from embeddingSearch.candidates',
      });
    identities.push(JSON.stringify(identity));
    if (warning) warnings.push(warning);
  }
  const names = candidates.map(({ name }) => name);
  const fingerprint = hashValue([task.lang, await hashCorpus(task.train), task.seed, identities, names]);
  return { identities, fingerprint, warnings };
}
