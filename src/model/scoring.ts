import { join } from 'node:path';
import { hashCorpus, readTaggedCorpus, writeCorpus } from '../corpus/files.js';
import { isGenerated } from '../corpus/provenance.js';
import { mentionKeys, type Sentence } from '../corpus/sentence.js';
import { tagsOf } from '../corpus/tags.js';
import { lookUpTagger } from '../evaluate/look-up.js';
import { type Breakdown, score, type Scores } from '../evaluate/score.js';
import { likeliestMatches } from '../gazetteer/match/matcher.js';
import { type Artifact, artifactPath, produce, type StepContext } from '../platform/artifacts.js';
import { chunks } from '../platform/collections.js';
import type { OnProgress } from '../platform/progress.js';
import { withTagger } from './inference/open.js';
import { SENTENCES_AT_ONCE } from './input/raw-text.js';
import type { Tagger, TagOptions } from './inference/tagger.js';

export interface Scoring {
  scores: Scores;
  /** What a plain look-up gets: of the training mentions or, with no corpus, of the gazetteer's names. */
  lookUp: Breakdown;
  /** What the model gets on the dev set with its gazetteer emptied, if it has one. */
  withoutGazetteer?: Breakdown;
}

const breakdownOf = ({ micro, macro, mentionDetection, labels }: Scores): Breakdown => ({
  micro,
  macro,
  mentionDetection,
  labels,
});

export async function predictTags(
  tagger: Tagger,
  sentences: readonly Sentence[],
  { task, onProgress, ...options }: TagOptions & { task: string; onProgress: OnProgress },
): Promise<string[][]> {
  const predicted: string[][] = [];
  for (const part of chunks(sentences, SENTENCES_AT_ONCE)) {
    onProgress({ task, done: predicted.length, total: sentences.length });
    const tokens = part.map((sentence) => sentence.tokens);
    const found = await tagger.tagTokens(tokens, options);
    predicted.push(...found.map((spans, index) => tagsOf(spans, tokens[index]!.length)));
  }
  return predicted;
}

/** Scores a model on each file, and keeps its predictions beside the scores. */
export async function scoreModel(
  context: StepContext,
  model: { id: string },
  train: string | undefined,
  files: readonly string[],
): Promise<Artifact<Scoring[]>> {
  const inputs = {
    model: model.id,
    files: await Promise.all([train ?? [], files].flat().map(hashCorpus)),
    ...(!train && { train: null }),
  };
  return produce(context, { kind: 'scores', version: 2, inputs }, async (folder) => {
    const known = (train ? await readTaggedCorpus(train) : []).filter((sentence) => !isGenerated(sentence));
    const seen = mentionKeys(known);
    return withTagger(context, artifactPath(context.home, 'model', model.id), async (tagger) => {
      const byGazetteer = (tokens: string[]): string[] => tagsOf(likeliestMatches(tagger.match(tokens)), tokens.length);
      const lookUp = train ? lookUpTagger(known) : byGazetteer;
      const scorings: Scoring[] = [];
      for (const file of files) {
        const gold = await readTaggedCorpus(file);
        const progress = { task: `scoring on ${file}`, onProgress: context.onProgress };
        const predicted = await predictTags(tagger, gold, progress);
        const name = scorings.length === 0 ? 'dev.conll' : `test-${scorings.length}.conll`;
        const tagged = gold.map((sentence, index) => ({ ...sentence, tags: predicted[index]! }));
        await writeCorpus(join(folder, name), tagged, 'conll');
        const emptied =
          scorings.length === 0 && tagger.card.gazetteer
            ? await predictTags(tagger, gold, { ...progress, task: 'scoring with no gazetteer', match: () => [] })
            : undefined;
        const lookedUp = gold.map(({ tokens }) => lookUp(tokens));
        scorings.push({
          scores: score(gold, predicted, { seen }),
          lookUp: breakdownOf(score(gold, lookedUp)),
          ...(emptied && { withoutGazetteer: breakdownOf(score(gold, emptied)) }),
        });
      }
      return scorings;
    });
  });
}

/** A model's macro-F1 when it reads this gazetteer, whichever it was trained with. */
export async function scorePair(
  context: StepContext,
  { model, gazetteer, file }: Record<'model' | 'gazetteer' | 'file', string>,
): Promise<Artifact<{ f1: number }>> {
  const inputs = { model, gazetteer, file: await hashCorpus(file) };
  return produce(context, { kind: 'scores', version: 1, inputs }, async () => {
    const gold = await readTaggedCorpus(file);
    const { home, onProgress } = context;
    const progress = { task: `scoring with gazetteer ${gazetteer}`, onProgress };
    const predict = (tagger: Tagger): Promise<string[][]> => predictTags(tagger, gold, progress);
    const folder = artifactPath(home, 'model', model);
    const predicted = await withTagger(context, folder, predict, artifactPath(home, 'gazetteer', gazetteer));
    return { f1: score(gold, predicted).macro.f1 };
  });
}
