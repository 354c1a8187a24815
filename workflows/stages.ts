// What a build and a refresh have in common.
import { executeChild } from '@temporalio/workflow';
import type { BuildPlan, BuildState } from '../activities/contracts/build.js';
import type { Corpus } from '../activities/contracts/corpus.js';
import type { TextSample } from '../src/augment/unlabelled/sample.js';
import type { ModelSummary } from '../src/model/build.js';
import type { Artifact } from '../src/platform/artifacts.js';
import type { Findings } from '../src/report/findings.js';
import type { Import } from '../src/wikidata/import.js';
import type { buildData, DataPlan } from './build-data.js';
import type { buildGazetteer } from './build-gazetteer.js';
import { childId } from './children.js';
import { checkSearch, searchEmbeddings } from './embedding-search.js';
import { BUILD_DATA, BUILD_GAZETTEER } from './names.js';
import { cpu, gpu, wikidata } from './queues.js';
import { selfTrain, type SelfTrainingPlan } from './self-training.js';
import { joinModels, trainEnsemble } from './train-ensemble.js';

export async function fillIndex({ dump, languages }: BuildPlan): Promise<Import | undefined> {
  return dump === undefined ? undefined : wikidata.importDump({ dump, languages });
}

/** A language's gazetteer, or those of a track's languages and their union, and its coverage. */
export async function makeGazetteer(plan: BuildPlan, { train, dev, paths, warnings }: Corpus): Promise<BuildState> {
  const checked = (path: string): string => paths?.[path] ?? path;
  const built = await Promise.all(
    plan.gazetteers.map((gazetteer) =>
      executeChild<typeof buildGazetteer>(BUILD_GAZETTEER, {
        args: [{ ...gazetteer, train: gazetteer.train ? checked(gazetteer.train) : train }],
        workflowId: childId(gazetteer.lang),
      }),
    ),
  );
  const members = built.map(({ gazetteer }) => gazetteer);
  const { isMember, isCandidate, labels } = plan.gazetteers[0]!;
  const gazetteer = isMember
    ? await cpu.uniteGazetteers({ lang: plan.lang, train, labels, members, isCandidate })
    : members[0]!;
  const files = dev === undefined ? [] : [dev, ...plan.test.map(checked)];
  const coverage = await cpu.measureCoverage({ gazetteer, files });
  return { built, findings: { files, tests: plan.test, warnings, gazetteer, coverage } };
}

/** With unlabelled text, an ensemble's members learn from the parts that a single model's rounds labelled. */
async function trainGain(
  plan: BuildPlan,
  request: Pick<SelfTrainingPlan, 'data' | 'gazetteer' | 'seed'>,
  { sample, hasCorpus }: { sample: TextSample | undefined; hasCorpus: boolean },
): Promise<Pick<Findings, 'text' | 'warnings'> & { model: Artifact<ModelSummary> }> {
  const { ensemble, training: settings } = plan;
  if (!sample) {
    const model = await (ensemble ? trainEnsemble(ensemble, request) : gpu.trainModel({ ...request, settings }));
    return { model, warnings: [] };
  }
  const { model, text, rounds, warnings } = await selfTrain({ cpu, gpu }, { ...request, settings, sample, hasCorpus });
  return {
    model: ensemble ? await trainEnsemble(ensemble, { ...request, text }) : model,
    text: { sample: sample.summary.step, rounds, samples: text.at(-1)?.summary.samples ?? [] },
    warnings,
  };
}

/** More data, a model, the embedding search and the scores, as far as the plan goes. */
export async function makeModel(plan: BuildPlan, corpus: Corpus, { built, findings }: BuildState): Promise<Findings> {
  const { lang, text: paths, seed } = plan;
  if (!(corpus.train ?? paths) || plan.until === 'gazetteer') return findings;
  const { files, gazetteer } = findings;
  const given = { train: corpus.train, reserved: files, gazetteer };
  const searchInput = { lang, train: corpus.train!, files, gazetteer, seed };
  const checkedSearch = plan.search && (await checkSearch(plan.search, searchInput));
  const sample = paths && (await cpu.sampleText({ ...given, paths, seed }));
  const extracts = Object.fromEntries(built.map(({ extract }, index) => [plan.gazetteers[index]!.lang, extract]));
  const args: DataPlan = corpus.train
    ? { ...given, plan, extracts, labels: corpus.labels }
    : { ...given, plan, extracts, labels: Object.keys(gazetteer.summary.labels), style: sample!.summary.style };
  const data = await executeChild<typeof buildData>(BUILD_DATA, { args: [args], workflowId: childId('data') });
  if (plan.until === 'augment') return { ...findings, data };

  const request = { data: { path: data.path }, gazetteer, seed };
  const gain = await trainGain(plan, request, { sample, hasCorpus: corpus.train !== undefined });
  const search = checkedSearch && (await searchEmbeddings(checkedSearch, { ...searchInput, data: request.data }));
  const model = search ? await joinModels([gain.model, search.model]) : gain.model;
  const warnings = [...findings.warnings, ...(checkedSearch?.warnings ?? []), ...gain.warnings];
  const scores = files.length > 0 ? await gpu.scoreModel({ model, train: corpus.train, files }) : undefined;
  return { ...findings, warnings, data, text: gain.text, model, search, scores };
}
