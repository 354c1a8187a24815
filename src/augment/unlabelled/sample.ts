import { join } from 'node:path';
import { readTaggedCorpus } from '../../corpus/files.js';
import { originalsOf } from '../../corpus/provenance.js';
import { isLowerCased, styleOf } from '../../corpus/style.js';
import { type GazetteerSummary, withGazetteer } from '../../gazetteer/store/gazetteer.js';
import { type Artifact, produce, type StepContext } from '../../platform/artifacts.js';
import { tally } from '../../platform/collections.js';
import { InputError } from '../../platform/errors.js';
import { filesUnder, hashFile, hashValue, readStored, writeWhole } from '../../platform/files.js';
import type { OnProgress } from '../../platform/progress.js';
import { DistinctSample } from '../../platform/random.js';
import { count } from '../../text/figures.js';
import { keyOfTokens } from '../../text/normal-form.js';
import { PLAIN_STYLE, type TextStyle } from '../../text/tokens.js';
import type { Drops } from '../draft.js';
import { type DataStep, stepOf } from '../summary.js';
import { readSentences, type Splitter } from './sentences.js';

const FILE = 'sample.json';
const FORMAT = 1;
/** It bounds memory, and is more than hours of training on a CPU can read. */
const MAX_SENTENCES = 100_000;
/** In tokens. Longer ones are lists and tables. */
const LONGEST_SENTENCE = 200;

export interface TextSampleRequest {
  /** Files or folders. */
  paths: string[];
  train: string | undefined;
  /** The dev and test sets, none of whose sentences may be learned from. */
  reserved: string[];
  gazetteer: Artifact<GazetteerSummary>;
  seed: number;
}

export type TextSample = Artifact<{ style: TextStyle; step: DataStep }>;

/** In random order. */
export const readSample = ({ path }: Pick<TextSample, 'path'>): string[][] =>
  readStored<{ sentences: string[][] }>(join(path, FILE), 'the sample of the text', FORMAT).sentences;

/** `known` has the reason to leave out each sentence that it names. */
async function drawSample(
  { paths, seed }: TextSampleRequest,
  splitter: Splitter,
  known: ReadonlyMap<string, string>,
  onProgress: OnProgress,
): Promise<{ sentences: string[][]; drops: Drops }> {
  // As one string each, which also frees the documents that the words were cut from.
  const sample = new DistinctSample<string>(MAX_SENTENCES, seed);
  const drops: Drops = new Map();
  let read = 0;
  onProgress({ task: 'sampling the text' });
  for await (const { words, key } of readSentences(paths, splitter)) {
    const reason = known.get(key) ?? (words.length > LONGEST_SENTENCE && 'too long');
    if (reason) tally(drops, reason);
    else sample.add(key, () => JSON.stringify(words));
    if (++read % 10_000 === 0) onProgress({ task: 'sampling the text', note: `${count(read)} sentences` });
  }
  const sentences = sample.items().map((words) => JSON.parse(words) as string[]);
  tally(drops, sample.whyLeftOut, sample.added - sentences.length);
  return { sentences, drops };
}

/** An even sample of the text's distinct sentences, cut into tokens as the corpus is. */
export async function sampleText(context: StepContext, request: TextSampleRequest): Promise<TextSample> {
  const { paths, train, gazetteer, seed } = request;
  const corpus = train === undefined ? [] : originalsOf(await readTaggedCorpus(train));
  const reserved = (await Promise.all(request.reserved.map((file) => readTaggedCorpus(file)))).flat();
  const known = new Map([
    ...corpus.map(({ tokens }) => [keyOfTokens(tokens), 'a sentence of the corpus'] as const),
    ...reserved.map(({ tokens }) => [keyOfTokens(tokens), 'a sentence of dev or test'] as const),
  ]);
  const style = train === undefined ? PLAIN_STYLE : styleOf(corpus);
  const files = [];
  for (const file of paths.flatMap((path) => filesUnder(path))) files.push(await hashFile(file));
  const inputs = { files, known: hashValue([...known]), style, gazetteer: gazetteer.id, seed };
  return produce(context, { kind: 'text', version: 1, inputs }, async (folder) => {
    const { sentences, drops } = await withGazetteer(gazetteer.path, ({ matchText }) =>
      drawSample(request, { style, matchText }, known, context.onProgress),
    );
    const step = stepOf('sampling the text', sentences.length, drops);
    if (sentences.length === 0 && train === undefined) {
      const reasons = Object.entries(step.dropped).map(([reason, amount]) => `${reason}: ${count(amount)}`);
      const cause = `there is no corpus, and no sentence of the text can be learned from (${reasons.join(', ')})`;
      throw new InputError({ file: paths[0], cause, fix: 'give --text some other text, or a corpus with --train' });
    }
    await writeWhole(join(folder, FILE), JSON.stringify({ format: FORMAT, sentences }));
    const lowerCase = train === undefined ? isLowerCased(sentences) : style.lowerCase;
    return { style: { ...style, lowerCase }, step };
  });
}
