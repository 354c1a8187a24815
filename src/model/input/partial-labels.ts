// Labels that may be wrong or missing, as a gazetteer or a model gives them to unlabelled text.
import { join } from 'node:path';
import { SOURCE_TEXT } from '../../corpus/provenance.js';
import type { TaggedSentence } from '../../corpus/sentence.js';
import { getOrCreate } from '../../platform/collections.js';
import { readStored, writeWhole } from '../../platform/files.js';
import { isInside } from '../inference/decoding.js';

const FILE = 'sentences.json';
const FORMAT = 1;
/** No tag is ruled out, so a loss is always finite, and a model can overrule a label that it is sure is wrong. */
const MIN_WEIGHT = 1e-3;

/**
 * How well each tag fits a word, up to 1. `B` and `I` stand for the labels that are not listed.
 * `{ O: 1 }` is surely no entity, and `{ O: 1, B: 1, I: 1 }` is unknown.
 */
export type TagWeights = Record<string, number>;

export interface TrainingSentence extends TaggedSentence {
  /** One for each word, if the labels are partial. `tags` are then only the best guess. */
  tagWeights?: TagWeights[] | undefined;
}

export type PartlyTagged = Omit<TrainingSentence, 'attributes'>;

/** [word][tag] for a window. It may open inside a mention, which `pathOf` then opens with B-. */
export function weightRows(
  words: readonly TagWeights[],
  start: number,
  end: number,
  tags: readonly string[],
): number[][] {
  const rows = words.slice(start, end).map((word) => tags.map((tag) => word[tag] ?? word[tag[0]!] ?? MIN_WEIGHT));
  if (start > 0)
    rows[0] = rows[0]!.map((weight, tag, row) => (isInside(tag + 1) ? Math.max(weight, row[tag + 1]!) : weight));
  return rows;
}

interface StoredText {
  /** Few different ones occur, so words name theirs by position. */
  weights: TagWeights[];
  sentences: (Pick<PartlyTagged, 'tokens' | 'tags'> & { kind: string; weights?: number[] | undefined })[];
}

export function writeLabelledText(folder: string, byKind: Record<string, readonly PartlyTagged[]>): Promise<void> {
  const weights: TagWeights[] = [];
  const positions = new Map<string, number>();
  const positionOf = (word: TagWeights): number =>
    getOrCreate(positions, JSON.stringify(word), () => weights.push(word) - 1);
  const sentences = Object.entries(byKind).flatMap(([kind, all]) =>
    all.map(({ tokens, tags, tagWeights }) => ({ kind, tokens, tags, weights: tagWeights?.map(positionOf) })),
  );
  const stored: StoredText = { weights, sentences };
  return writeWhole(join(folder, FILE), JSON.stringify({ format: FORMAT, ...stored }));
}

export function readLabelledText(folder: string): TrainingSentence[] {
  const stored = readStored<StoredText>(join(folder, FILE), 'the labelled text', FORMAT);
  return stored.sentences.map(({ kind, tokens, tags, weights }) => ({
    tokens,
    tags,
    tagWeights: weights?.map((position) => stored.weights[position]!),
    attributes: { domain: kind, [SOURCE_TEXT]: 'yes' },
  }));
}
