import type { Passage, WordFeatures } from './batch.js';
import { type Tensor, tf } from './tensorflow.js';

const SUB_WORDS_PER_BATCH = 1024;

/** Passages of like length together, since attention and the BiLSTM pad them. */
export function groupByLength(passages: readonly Passage[]): Passage[][] {
  const groups: Passage[][] = [];
  for (const passage of [...passages].sort((a, b) => a.length - b.length)) {
    const last = groups.at(-1);
    if (last && (last.length + 1) * passage.length <= SUB_WORDS_PER_BATCH) last.push(passage);
    else groups.push([passage]);
  }
  return groups;
}

/** Each passage's part of its sentence's features. */
export function featuresIn(passages: readonly Passage[], features: readonly WordFeatures[]): WordFeatures[] {
  return passages.map(({ sentence, start, end }) => features[sentence]!.slice(start, end));
}

/** For each sentence and word, the row that `compute` gives it in the window that owns it. */
export function predict(
  passages: readonly Passage[],
  sentences: number,
  compute: (group: readonly Passage[]) => Tensor,
): Float32Array[][] {
  const rows = Array.from({ length: sentences }, (): Float32Array[] => []);
  for (const group of groupByLength(passages)) {
    const scores = tf.tidy(() => compute(group));
    const [values, width] = [scores.dataSync<'float32'>(), scores.shape[1]!];
    scores.dispose();
    let first = 0;
    for (const { sentence, start, end, ownStart, ownEnd } of group) {
      for (let word = ownStart; word < ownEnd; word++)
        rows[sentence]![word] = values.subarray((first + word - start) * width, (first + word - start + 1) * width);
      first += end - start;
    }
  }
  return rows;
}
