import { join } from 'node:path';
import { hashCorpus, readTaggedCorpus, readTrainingCorpus, writeCorpus } from '../corpus/files.js';
import type { TaggedSentence } from '../corpus/sentence.js';
import { languagesOf } from '../gazetteer/store/gazetteer.js';
import { type Artifact, produce, type StepContext } from '../platform/artifacts.js';
import { sentenceOf } from './draft.js';
import { type DataKind, type DataRequest, Generation } from './generation.js';
import { type Locales, withLocales } from './locale.js';
import { type DataSummary, samplesOf } from './summary.js';
import { templatesIn } from './template-sets.js';

const FILE = 'train.conll';

export const trainingSetFile = (data: { path: string }): string => join(data.path, FILE);

/** The corpus and then the new sentences, which name their sources by position. Queries alone need no corpus. */
export async function generateData(
  { home, onProgress }: StepContext,
  kind: DataKind,
  request: DataRequest,
): Promise<{ sentences: TaggedSentence[]; summary: DataSummary }> {
  onProgress({ task: 'generating sentences' });
  const corpus = request.train === undefined ? [] : await readTrainingCorpus(request.train);
  const reserved = (await Promise.all(request.reserved.map((file) => readTaggedCorpus(file)))).flat();
  return withLocales(home, request.gazetteer, corpus, generate, request.style);

  async function generate(locales: Locales): Promise<{ sentences: TaggedSentence[]; summary: DataSummary }> {
    const generation = new Generation(request, corpus, reserved, locales);
    const before = kind === 'query' ? [] : corpus;
    const generated = (await generation.make(kind)).map((draft, index) =>
      sentenceOf({
        ...draft,
        attributes: { id: `${draft.attributes.domain}-${before.length + index + 1}`, ...draft.attributes },
      }),
    );
    const sentences = [...before, ...generated];
    const { steps, warnings } = generation;
    return {
      sentences,
      summary: {
        sentences: sentences.length,
        generated: generated.length,
        ...samplesOf(generated, request.seed),
        steps,
        warnings,
      },
    };
  }
}

export async function buildTrainingSet(context: StepContext, request: DataRequest): Promise<Artifact<DataSummary>> {
  const { train, style, reserved, gazetteer, templates, extracts, settings, seed } = request;
  const { logs, translator, maxQueries, templates: files, ...amounts } = settings;
  const inputs = {
    corpora: await Promise.all([train ?? [], reserved].flat().map(hashCorpus)),
    style,
    gazetteer: gazetteer.id,
    sets: templates.map(({ id }) => id),
    templates: await Promise.all(languagesOf(gazetteer.summary).map((lang) => templatesIn(lang, [], settings))),
    extracts: Object.entries(extracts)
      .map(([lang, { summary }]) => [lang, summary.digest])
      .sort(),
    amounts,
    seed,
  };
  return produce(context, { kind: 'data', version: 4, inputs }, async (folder) => {
    const { sentences, summary } = await generateData(context, 'all', request);
    await writeCorpus(join(folder, FILE), sentences, 'conll');
    return summary;
  });
}
