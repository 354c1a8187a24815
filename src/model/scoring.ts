import { join } from 'node:path';
import { readTaggedCorpus, writeCorpus } from '../corpus/files.js';
import { isGenerated } from '../corpus/provenance.js';
import { mentionKeys } from '../corpus/sentence.js';
import { tagsOf } from '../corpus/tags.js';
import { lookUpTagger } from '../evaluate/look-up.js';
import { type Breakdown, score, type Scores } from '../evaluate/score.js';
import { type Artifact, produce, type StepContext } from '../platform/artifacts.js';
import { chunks } from '../platform/collections.js';
import { hashFile } from '../platform/files.js';
import type { ModelSummary } from './build.js';
import { withTagger } from './folder.js';

export const SENTENCES_AT_ONCE = 256;

export interface Scoring {
  scores: Scores;
  /** What a plain look-up of the training mentions gets. */
  lookUp: Breakdown;
}

/** Scores a model on each file, and keeps its predictions beside the scores. */
export async function scoreModel(
  context: StepContext,
  model: Artifact<ModelSummary>,
  train: string,
  files: readonly string[],
): Promise<Artifact<Scoring[]>> {
  const inputs = { model: model.id, files: await Promise.all([train, ...files].map(hashFile)) };
  return produce(context, { kind: 'scores', version: 1, inputs }, async (folder) => {
    const known = (await readTaggedCorpus(train)).filter((sentence) => !isGenerated(sentence));
    const [seen, lookUp] = [mentionKeys(known), lookUpTagger(known)];
    return withTagger(context, model.path, async (tagger) => {
      const scorings: Scoring[] = [];
      for (const file of files) {
        const gold = await readTaggedCorpus(file);
        const predicted: string[][] = [];
        for (const part of chunks(gold, SENTENCES_AT_ONCE)) {
          context.onProgress({ task: `scoring on ${file}`, done: predicted.length, total: gold.length });
          const spans = await tagger.tagTokens(part.map(({ tokens }) => tokens));
          predicted.push(...spans.map((own, index) => tagsOf(own, part[index]!.tokens.length)));
        }
        const name = scorings.length === 0 ? 'dev.conll' : `test-${scorings.length}.conll`;
        await writeCorpus(
          join(folder, name),
          gold.map((sentence, index) => ({ ...sentence, tags: predicted[index]! })),
          'conll',
        );
        const { micro, macro, mentionDetection, labels } = score(
          gold,
          gold.map(({ tokens }) => lookUp(tokens)),
        );
        scorings.push({ scores: score(gold, predicted, { seen }), lookUp: { micro, macro, mentionDetection, labels } });
      }
      return scorings;
    });
  });
}
