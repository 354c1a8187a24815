import { type Fold, holdOut, holdOutFold, type Parts } from '../../corpus/held-out.js';
import { isGenerated, originalsOf } from '../../corpus/provenance.js';
import { labelsOf, type TaggedSentence } from '../../corpus/sentence.js';
import { styleOf } from '../../corpus/style.js';
import { bioTagSet } from '../../corpus/tags.js';
import type { Match, Matcher } from '../../gazetteer/match/matcher.js';
import { hashValue } from '../../platform/files.js';
import type { Random } from '../../platform/random.js';
import { spell, type TextStyle } from '../../text/tokens.js';
import { type Batch, batchOf, type SubWordWindow, subWordWindows, vocabularyOf, type WordFeatures } from './batch.js';
import { type EncoderConfig, readEncoderConfig } from '../pretrained/encoder-config.js';
import { matchDropout, wordFeatures } from './features.js';
import type { TrainingSentence } from './partial-labels.js';
import { type ResolvedSettings, resolveSettings, type TrainingSettings } from '../settings.js';
import { loadTokenizer, type SubWordTokenizer } from './sub-words.js';

const HELD_OUT_SHARE = 0.05;
export const MAX_EVALUATED = 800;
const MAX_OUT_OF_FOLD = 4000;
/** Not the run's seed, so that all models of one corpus hold the same sentences out, and can be weighed on them. */
const SPLIT_SEED = 0;

export interface TrainingInput {
  sentences: readonly TaggedSentence[];
  /** Unlabelled text with the labels that wikigain gave it. */
  text?: { sentences: readonly TrainingSentence[]; labels: readonly string[]; style: TextStyle } | undefined;
  fold?: Fold | undefined;
  match: Matcher;
  encoderFolder: string;
  settings: TrainingSettings;
  seed: number;
}

/** The sentences of one split, ready for the network. */
export interface Split {
  sentences: TrainingSentence[];
  windows: SubWordWindow[];
  matchesOf(sentence: number, random: Random): Match[];
}

/** All that a model learns from and is evaluated on. */
export interface Dataset {
  train: Split;
  /** Empty if no person labelled any sentence. */
  heldOut: Split;
  labels: string[];
  tags: string[];
  style: TextStyle;
  config: EncoderConfig;
  settings: ResolvedSettings;
  seed: number;
  /** The sub-words that occur. Training holds only their rows of the embedding table, in this order. */
  ids: number[];
  tokenizer: SubWordTokenizer;
  toBatch(windows: readonly SubWordWindow[]): Batch;
}

/** Splits a corpus into training and held-out sentences. */
export function splitCorpus({ sentences, fold }: Pick<TrainingInput, 'sentences' | 'fold'>): Parts<TaggedSentence> {
  const size = Math.min(MAX_EVALUATED, Math.ceil(HELD_OUT_SHARE * originalsOf(sentences).length));
  const { rest, heldOut } = fold ? holdOutFold(sentences, fold, SPLIT_SEED) : holdOut(sentences, size, SPLIT_SEED);
  // By hash, so that the first of them are a fair sample of a file that is sorted by language or domain.
  const ranked = heldOut.map((sentence) => ({ sentence, rank: hashValue(sentence.tokens) }));
  ranked.sort((a, b) => (a.rank < b.rank ? -1 : 1));
  return { rest, heldOut: ranked.slice(0, MAX_OUT_OF_FOLD).map(({ sentence }) => sentence) };
}

export async function prepareDataset(input: TrainingInput): Promise<Dataset> {
  const { sentences, text, encoderFolder, seed } = input;
  const config = readEncoderConfig(encoderFolder);
  const tokenizer = await loadTokenizer(encoderFolder);
  const settings = resolveSettings(input.settings, config.layers);
  config.layers = Math.min(config.layers, settings.encoderLayers ?? Infinity);
  const labels = [...new Set([...labelsOf(sentences), ...(text?.labels ?? [])])].sort();
  const style = text?.style ?? styleOf(originalsOf(sentences));

  const splitOf = async (split: TrainingSentence[]): Promise<Split> => {
    const spelled = split.map(({ tokens }) => tokens.map((token) => spell(token, style)));
    const matches = split.map(({ tokens }) => input.match(tokens));
    return {
      sentences: split,
      windows: await subWordWindows(spelled, tokenizer, config, settings.windowLength),
      matchesOf: matchDropout(split, matches, settings.hideMatches),
    };
  };
  // A score on templates would say nothing about the text.
  const parts = text && sentences.every(isGenerated) ? { rest: sentences, heldOut: [] } : splitCorpus(input);
  const train = await splitOf([...parts.rest, ...(text?.sentences ?? [])]);
  const heldOut = await splitOf(parts.heldOut);
  const vocabulary = vocabularyOf([...train.windows, ...heldOut.windows], tokenizer);
  const toBatch: Dataset['toBatch'] = (windows) => batchOf(windows, tokenizer, vocabulary);
  const tags = bioTagSet(labels);
  const ids = [...vocabulary.keys()];
  return { train, heldOut, labels, tags, style, config, settings, seed, ids, tokenizer, toBatch };
}

/** The gazetteer's features for the first `count` held-out sentences. */
export function heldOutFeatures({ heldOut, tags }: Dataset, count = Infinity): WordFeatures[] {
  return heldOut.sentences.slice(0, count).map(({ tokens }, index) => {
    const matches = heldOut.matchesOf(index, () => 0);
    return wordFeatures(matches, tokens.length, tags);
  });
}
