import type { Scores } from '../src/evaluate/score.js';
import type { Coverage } from '../src/gazetteer/coverage.js';
import type { GazetteerSettings } from '../src/gazetteer/settings.js';
import type { GazetteerSummary } from '../src/gazetteer/store.js';
import type { TrainingRecord } from '../src/model/card.js';
import type { Scoring } from '../src/model/scoring.js';
import type { PresetName, TrainingSettings } from '../src/model/settings.js';
import type { LiveSummary } from '../src/wikidata/live/summary.js';
import type { LiveSettings } from '../src/wikidata/settings.js';

export const QUEUES = { wikidata: 'wikidata', cpu: 'cpu', gpu: 'gpu' } as const;
export const BUILD_LANG = 'build-lang';
export const STOPS = ['gazetteer', 'augment'] as const;

/** The input of `build-lang`. What it leaves out comes from the worker's home folder, and paths are relative to that. */
export interface BuildRequest {
  lang: string;
  train?: string;
  dev?: string;
  test?: string[];
  dump?: string;
  preset?: PresetName;
  encoder?: string;
  epochs?: number;
  seed?: number;
  until?: (typeof STOPS)[number];
}

/** A request with every gap filled. It is made once, so a running build is safe from edits to the settings. */
export interface BuildPlan extends Pick<BuildRequest, 'lang' | 'train' | 'dev' | 'dump' | 'until'> {
  test: string[];
  /** Set if the names come from live Wikidata. */
  live?: LiveSettings;
  /** Those that the entity index should keep. */
  languages: string[];
  gazetteer: GazetteerSettings;
  training: TrainingSettings;
  seed: number;
}

export interface StepRecord {
  name: string;
  /** What the attempt that finished it took. */
  seconds: number;
  reused: boolean;
}

/** The result of `build-lang`. What `until` left unmade is null. */
export interface BuildResult {
  gazetteer: GazetteerSummary & { version: string; path: string };
  /** Null unless the names came from live Wikidata. */
  live: LiveSummary | null;
  /** Of the dev set, as are `scores` and `lookUp`. Null if there is no corpus. */
  coverage: Coverage | null;
  data: { path: string; sentences: number; generated: number } | null;
  /** The model's folder. */
  model: string | null;
  training: TrainingRecord | null;
  scores: Scores | null;
  lookUp: Scoring['lookUp'] | null;
  tests: ({ file: string; coverage: Coverage } & Partial<Scoring>)[];
  /** The HTML file. */
  report: string;
  steps: StepRecord[];
  warnings: string[];
}
