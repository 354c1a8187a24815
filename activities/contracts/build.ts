import { z } from 'zod';
import type { AugmentSettings } from '../../src/augment/settings.js';
import type { DataSummary } from '../../src/augment/summary.js';
import type { DataSource } from '../../src/corpus/provenance.js';
import type { Scores } from '../../src/evaluate/score.js';
import type { Coverage } from '../../src/gazetteer/coverage.js';
import type { GazetteerSettings } from '../../src/gazetteer/settings.js';
import type { GazetteerSummary } from '../../src/gazetteer/store/gazetteer.js';
import type { EnsembleCard, TrainingRecord } from '../../src/model/card.js';
import type { Scoring } from '../../src/model/scoring.js';
import { FUSIONS, HEADS, PRESET_NAMES, STRATEGIES, type RequestedSettings } from '../../src/model/settings.js';
import type { Artifact } from '../../src/platform/artifacts.js';
import type { Findings, TextFindings } from '../../src/report/findings.js';
import { isLanguage } from '../../src/text/languages.js';
import type { ExtractSummary } from '../../src/wikidata/extract-file.js';
import type { Changes } from '../../src/wikidata/live/changes/feed.js';
import type { LiveSummary } from '../../src/wikidata/live/summary.js';
import type { LiveSettings } from '../../src/wikidata/settings.js';
import { type CorpusPlan, corpusRequestSchema, pathSchema } from './corpus.js';
import type { SearchConfig, SearchOutcome } from './search.js';

export const STOPS = ['gazetteer', 'augment'] as const;

/** The input of `build-lang`. What it leaves out comes from the worker's home folder. */
export const buildRequestSchema = corpusRequestSchema.extend({
  test: z.array(pathSchema).optional(),
  /** A file that says what the labels mean. */
  labels: pathSchema.optional(),
  /** Files and folders of unlabelled text. */
  text: z.array(pathSchema).min(1).optional(),
  dump: pathSchema.optional(),
  /** How long live Wikidata may be fetched from. */
  fetchMinutes: z.number().nonnegative().optional(),
  preset: z.enum(PRESET_NAMES).optional(),
  encoder: pathSchema.optional(),
  strategy: z.enum(STRATEGIES).optional(),
  head: z.enum(HEADS).optional(),
  fusion: z.enum(FUSIONS).optional(),
  folds: z.int().positive().optional(),
  epochs: z.int().positive().optional(),
  /** How long training may take on two cores. */
  minutes: z.number().positive().optional(),
  seed: z.int().nonnegative().optional(),
  until: z.enum(STOPS).optional(),
  /** More languages for the entity index to keep, so that builds that run side by side read the dump once. */
  indexLanguages: z.array(z.string().refine(isLanguage, 'not a language that Wikidata has')).optional(),
});
export type BuildRequest = z.infer<typeof buildRequestSchema>;

/** The input of `build-gazetteer`: one language of a build. */
export interface GazetteerPlan {
  lang: string;
  /** A track's member that has no corpus of its own learns from the track's. */
  train?: string | undefined;
  labels?: string | undefined;
  text?: string[] | undefined;
  /** Set if the names come from live Wikidata. */
  live?: LiveSettings | undefined;
  settings: GazetteerSettings;
  isMember: boolean;
  /** In a refresh: it may be empty, and a live fetch catches up with the recent changes. */
  isCandidate?: boolean;
}

/** Each method is trained on each fold. One fold is the whole corpus. */
export interface EnsemblePlan {
  methods: RequestedSettings[];
  folds: number;
}

/** A request with all defaults filled in. It is made once, so a running build is safe from edits to the settings. */
export interface BuildPlan extends CorpusPlan, Pick<BuildRequest, 'lang' | 'dump' | 'text' | 'until'> {
  /** The languages that the entity index should keep. */
  languages: string[];
  /** One for a language, and one for each member of a track. */
  gazetteers: GazetteerPlan[];
  augment: AugmentSettings;
  /** The languages whose names are mixed into the data. */
  mixedLanguages: string[];
  training: RequestedSettings;
  /** Set if the build ends with several models. `training` is then only for the models that label text and query logs. */
  ensemble?: EnsemblePlan;
  /** Set if the best of an embedding search are to vote beside the GAIN models. */
  search?: SearchConfig | undefined;
}

/** The result of `build-gazetteer`. */
export interface BuiltGazetteer {
  extract: Artifact<ExtractSummary>;
  gazetteer: Artifact<GazetteerSummary>;
  live: LiveSummary | undefined;
  changes?: Changes | undefined;
}

/** What a build or a refresh has made so far. */
export interface BuildState {
  built: BuiltGazetteer[];
  findings: Findings;
}

export type LabelsMemo = Pick<GazetteerSummary, 'labels' | 'meanings' | 'warnings'>;

export interface StepRecord {
  name: string;
  /** The duration of the last attempt. */
  seconds: number;
  reused: boolean;
}

/** The result of `build-lang`. The stages that `until` skipped are null. */
export interface BuildResult {
  gazetteer: GazetteerSummary & { version: string; path: string };
  /** Null unless one language's names came from live Wikidata. The report has those of a track's members. */
  live: LiveSummary | null;
  /** Measured on the dev set, as are `scores` and `lookUp`. Null if there is none. */
  coverage: Coverage | null;
  data: ({ path: string } & Omit<DataSummary, 'samples' | 'warnings'>) | null;
  /** Null without `text`. */
  text: Pick<TextFindings, 'sample' | 'rounds'> | null;
  /** The model's folder. */
  model: string | null;
  /** For an ensemble, that of its first member. */
  training: TrainingRecord | null;
  ensemble: Pick<EnsembleCard, 'methods' | 'fittedOn'> | null;
  search: SearchOutcome | null;
  /** Where the model's training data came from. */
  sources: DataSource[] | null;
  scores: Scores | null;
  lookUp: Scoring['lookUp'] | null;
  withoutGazetteer: Scoring['lookUp'] | null;
  tests: ({ file: string; coverage: Coverage } & Partial<Scoring>)[];
  /** The HTML file. */
  report: string;
  steps: StepRecord[];
  warnings: string[];
}
