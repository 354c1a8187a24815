import { ratio, sortedRecord, sum, tally } from '../platform/collections.js';
import { percent } from '../text/figures.js';
import { keyOfTokens } from '../text/normal-form.js';
import { mentionKeys, mentionsOf, type Sentence } from './sentence.js';

/** With fewer mentions than this, a label is hard to learn and its score is mostly chance. */
const RARE_BELOW = 20;
const NOTABLE_MENTION_OVERLAP = 0.5;

export interface CorpusStats {
  sentences: number;
  tokens: number;
  mentions: number;
  labels: Record<string, number>;
  overlap?: Overlap;
  warnings: string[];
}

/** How much of a dev set also occurs in the training set. */
export interface Overlap {
  sentences: number;
  mentions: number;
  mentionShare: number;
}

export function corpusStats(sentences: readonly Sentence[]): CorpusStats {
  const labels = new Map<string, number>();
  for (const { label } of sentences.flatMap(mentionsOf)) tally(labels, label);
  const rare = [...labels].filter(([, count]) => count < RARE_BELOW).map(([label, count]) => `${label} (${count})`);
  return {
    sentences: sentences.length,
    tokens: sum(sentences.map(({ tokens }) => tokens.length)),
    mentions: sum(labels.values()),
    labels: sortedRecord(labels),
    warnings: rare.length > 0 ? [`rare labels, with under ${RARE_BELOW} mentions: ${rare.sort().join(', ')}`] : [],
  };
}

export function compareSplits(
  train: readonly Sentence[],
  dev: readonly Sentence[],
): { overlap: Overlap; warnings: string[] } {
  const trainTexts = new Set(train.map(({ tokens }) => keyOfTokens(tokens)));
  const trainMentions = mentionKeys(train);
  const devMentions = dev.flatMap(mentionsOf);
  const sentences = dev.filter(({ tokens }) => trainTexts.has(keyOfTokens(tokens))).length;
  const mentions = devMentions.filter(({ key }) => trainMentions.has(key)).length;
  const mentionShare = ratio(mentions, devMentions.length);

  const trainLabels = new Set(train.flatMap(mentionsOf).map(({ label }) => label));
  const unlearnable = [...new Set(devMentions.map(({ label }) => label))].filter((label) => !trainLabels.has(label));
  const warnings: string[] = [];
  if (sentences > 0) warnings.push(`train/dev overlap: ${sentences} of ${dev.length} dev sentences are also in train`);
  if (mentionShare >= NOTABLE_MENTION_OVERLAP) {
    warnings.push(
      `train/dev overlap: ${percent(mentionShare)} of dev mentions occur in train, so dev scores reward memorising`,
    );
  }
  if (unlearnable.length > 0) warnings.push(`labels in dev but not in train: ${unlearnable.sort().join(', ')}`);
  return { overlap: { sentences, mentions, mentionShare }, warnings };
}
