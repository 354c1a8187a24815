import type { DataStep, DataSummary, Sample } from '../augment/summary.js';
import type { Coverage } from '../gazetteer/coverage.js';
import type { GazetteerSummary } from '../gazetteer/store/gazetteer.js';
import type { ModelSummary } from '../model/build.js';
import type { Scoring } from '../model/scoring.js';
import type { SearchSummary } from '../embedding-search/winners.js';
import type { Artifact } from '../platform/artifacts.js';
import type { LiveSummary } from '../wikidata/live/summary.js';

/** What an embedding search made, with the dev scores of its ensemble, of its winner, and of all candidates together. */
export interface SearchFindings extends Record<'scores' | 'winner' | 'allCandidates', Artifact<Scoring[]>> {
  model: Artifact<SearchSummary>;
}

/** The first model of a build with unlabelled text, or one that went on from it. */
export interface Round {
  /** Of the text. */
  sentences: number;
  /** Macro-F1 on the held-out part of the corpus. Null if there is no corpus. */
  f1: number | null;
  isKept: boolean;
  steps: number;
}

export interface TextFindings {
  sample: DataStep;
  rounds: Round[];
  /** From the last part that was learned from. */
  samples: Sample[];
}

/** What a build made. The last five are missing from one that was told to stop early. */
export interface Findings {
  /** The dev set, then each test set. Coverage and scores come in this order. Empty if there is no corpus. */
  files: string[];
  /** The test sets as the user named them, where `files` may have copies. */
  tests?: string[];
  warnings: string[];
  /** By language. */
  live?: Record<string, LiveSummary>;
  gazetteer: Artifact<GazetteerSummary>;
  coverage: Artifact<Coverage[]>;
  data?: Artifact<DataSummary>;
  text?: TextFindings | undefined;
  model?: Artifact<ModelSummary>;
  search?: SearchFindings | undefined;
  /** Missing too if there is no dev set. */
  scores?: Artifact<Scoring[]> | undefined;
}

export function titleOf(files: readonly string[], index: number): string {
  return `${index === 0 ? 'dev' : 'test'}: ${files[index]!.split('/').slice(-2).join('/')}`;
}
