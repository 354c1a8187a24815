import type { GazetteerSummary } from '../src/gazetteer/store.js';
import type { Candidate } from '../src/model/search/settings.js';
import type { Artifact } from '../src/platform/artifacts.js';
import type { SearchFindings } from '../src/report/findings.js';
import { cpu, gpu } from './queues.js';
import type { SearchOrder, SearchRequest, SearchResult } from './search-contract.js';

export interface Setting {
  lang: string;
  train: string;
  /** The dev set first. */
  files: string[];
  gazetteer: Artifact<GazetteerSummary> | undefined;
  seed: number;
  /** In a build, transformers are fine-tuned on its generated sentences too. */
  data?: { path: string };
}

const taskOf = ({
  lang,
  train,
  files,
  gazetteer,
  seed,
}: Setting): Omit<Setting, 'gazetteer'> & { gazetteer: string | undefined } => ({
  lang,
  train,
  files,
  gazetteer: gazetteer?.id,
  seed,
});

/** Comes before any training. Gives the search's warnings. */
export async function checkSearch({ candidates, warnings }: SearchOrder, setting: Setting): Promise<string[]> {
  return [...warnings, ...(await cpu.checkCandidates({ ...taskOf(setting), candidates })).warnings];
}

async function fineTuned(candidate: Candidate, { lang, train, data, gazetteer, seed }: Setting): Promise<Candidate> {
  if (candidate.kind !== 'transformer' || !candidate.training) return candidate;
  const model = await gpu.trainModel({
    lang,
    ...(data ? { data } : { train }),
    gazetteer,
    settings: candidate.training,
    seed,
  });
  return { ...candidate, encoder: model.path };
}

/** Each episode is a step with an artifact, so a search that was killed goes on after the last that it finished. */
export async function searchEmbeddings(
  { candidates, settings }: SearchOrder,
  setting: Setting,
): Promise<SearchFindings> {
  const task = taskOf(setting);
  const entrants = await Promise.all(
    candidates.map(async (own) => gpu.enterCandidate({ ...task, candidate: await fineTuned(own, setting) })),
  );
  const search = { ...task, settings, entrants, episodes: [] as string[] };
  // A lone candidate has one mask, and no mask may follow itself.
  const count = entrants.length > 1 ? settings.episodes : 1;
  while (search.episodes.length < count) search.episodes.push(await gpu.runEpisode(search));

  const { model, winner, allCandidates } = await cpu.joinWinners(search);
  const scored = { train: task.train, files: task.files.slice(0, 1) };
  return {
    model,
    scores: await gpu.scoreModel({ ...scored, model }),
    winner: await gpu.scoreModel({ ...scored, model: winner }),
    allCandidates: await gpu.scoreModel({ ...scored, model: allCandidates }),
  };
}

export async function embeddingSearch(request: SearchRequest): Promise<SearchResult> {
  const { search, gazetteer, out, ...plan } = await cpu.planSearch(request);
  const corpus = await cpu.prepareCorpus(plan);
  const setting = { lang: plan.lang, train: corpus.train!, files: [corpus.dev!], gazetteer, seed: plan.seed };
  const warnings = [...corpus.warnings, ...(await checkSearch(search, setting))];
  const found = await searchEmbeddings(search, setting);
  const result = await cpu.finishSearch({ lang: plan.lang, files: setting.files, found, warnings, out });
  await cpu.endRun();
  return result;
}
