import { existsSync } from 'node:fs';
import { join } from 'node:path';
import { hashCorpus, readTaggedCorpus, writeCorpus } from '../corpus/files.js';
import { isGenerated } from '../corpus/provenance.js';
import { mentionKeys, type Sentence } from '../corpus/sentence.js';
import { tagsOf } from '../corpus/tags.js';
import { lookUpTagger } from '../evaluate/look-up.js';
import { MistakeFinder, type Mistakes } from '../evaluate/mistakes.js';
import { type Breakdown, score, Scorer, type Scores } from '../evaluate/score.js';
import { likeliestMatches } from '../gazetteer/match/matcher.js';
import { type Artifact, artifactPath, produce, type StepContext } from '../platform/artifacts.js';
import { chunks } from '../platform/collections.js';
import { readStored, writeJson } from '../platform/files.js';
import type { OnProgress } from '../platform/progress.js';
import { withTagger } from './inference/open.js';
import { SENTENCES_AT_ONCE } from './input/raw-text.js';
import type { TaggedTokens, Tagger, TagOptions } from './inference/tagger.js';

const MISTAKES_FILE = 'mistakes.json';
const MISTAKES_FORMAT = 1;
/** Of each kind. */
const MISTAKES_KEPT = 40;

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

type PredictOptions = TagOptions & { task: string; onProgress: OnProgress };

async function* predictions(
  tagger: Tagger,
  sentences: readonly Sentence[],
  { task, onProgress, ...options }: PredictOptions,
): AsyncGenerator<TaggedTokens & { tags: string[] }> {
  for (const [done, part] of chunks(sentences, SENTENCES_AT_ONCE).entries()) {
    onProgress({ task, done: done * SENTENCES_AT_ONCE, total: sentences.length });
    const tokens = part.map((sentence) => sentence.tokens);
    for (const [index, found] of (await tagger.predict(tokens, options)).entries())
      yield { ...found, tags: tagsOf(found.spans, tokens[index]!.length) };
  }
}

export async function predictTags(
  tagger: Tagger,
  sentences: readonly Sentence[],
  options: PredictOptions,
): Promise<string[][]> {
  const predicted: string[][] = [];
  for await (const { tags } of predictions(tagger, sentences, options)) predicted.push(tags);
  return predicted;
}

/** For a word in a span, the span's score, and for any other the chance that it is in none. */
function confidencesOf({ spans, marginals }: TaggedTokens): number[] {
  const confidences = marginals().map(([outside]) => outside!);
  for (const { start, end, score } of spans) confidences.fill(score, start, end);
  return confidences;
}

/** The model's mistakes on the dev set. The first release kept none. */
export function readMistakes(scores: Pick<Artifact<unknown>, 'path'>): Mistakes | undefined {
  const file = join(scores.path, MISTAKES_FILE);
  return existsSync(file)
    ? readStored<{ mistakes: Mistakes }>(file, 'the mistakes', MISTAKES_FORMAT).mistakes
    : undefined;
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
  return produce(context, { kind: 'scores', version: 3, inputs }, async (folder) => {
    const known = (train ? await readTaggedCorpus(train) : []).filter((sentence) => !isGenerated(sentence));
    const seen = mentionKeys(known);
    return withTagger(context, artifactPath(context.home, 'model', model.id), async (tagger) => {
      const byGazetteer = (tokens: string[]): string[] => tagsOf(likeliestMatches(tagger.match(tokens)), tokens.length);
      const lookUp = train ? lookUpTagger(known) : byGazetteer;
      const scorings: Scoring[] = [];
      for (const file of files) {
        const gold = await readTaggedCorpus(file);
        const progress = { task: `scoring on ${file}`, onProgress: context.onProgress };
        const finder =
          scorings.length === 0
            ? new MistakeFinder(MISTAKES_KEPT, tagger.card.gazetteer ? tagger.match : undefined)
            : undefined;
        const scorer = new Scorer({ seen, onPair: finder?.add });
        const predicted: string[][] = [];
        for await (const found of predictions(tagger, gold, progress)) {
          scorer.add(gold[predicted.length]!, found.tags, finder && confidencesOf(found));
          predicted.push(found.tags);
        }
        if (finder)
          await writeJson(join(folder, MISTAKES_FILE), { format: MISTAKES_FORMAT, mistakes: finder.mistakes() });
        const name = scorings.length === 0 ? 'dev.conll' : `test-${scorings.length}.conll`;
        const tagged = gold.map((sentence, index) => ({ ...sentence, tags: predicted[index]! }));
        await writeCorpus(join(folder, name), tagged, 'conll');
        const emptied =
          scorings.length === 0 && tagger.card.gazetteer
            ? await predictTags(tagger, gold, { ...progress, task: 'scoring with no gazetteer', match: () => [] })
            : undefined;
        const lookedUp = gold.map(({ tokens }) => lookUp(tokens));
        scorings.push({
          scores: scorer.scores(),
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
