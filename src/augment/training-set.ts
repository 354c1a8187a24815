import { join } from 'node:path';
import { readTaggedCorpus, readTrainingCorpus, writeCorpus } from '../corpus/files.js';
import { isGenerated } from '../corpus/provenance.js';
import { labelsOf, type TaggedSentence } from '../corpus/sentence.js';
import { schemeOf } from '../corpus/tags.js';
import { type GazetteerSummary, languagesOf } from '../gazetteer/store.js';
import { type Artifact, produce, type StepContext } from '../platform/artifacts.js';
import { range } from '../platform/collections.js';
import { hashFile } from '../platform/files.js';
import { seededRandom } from '../platform/random.js';
import { count } from '../text/figures.js';
import type { ExtractSummary } from '../wikidata/extract-file.js';
import { codeMix } from './code-mix.js';
import { dataQuery } from './data-query.js';
import { dataWiki, drafterFor } from './data-wiki.js';
import { type Draft, type Drops, Novelty, sentenceOf } from './draft.js';
import { type Locales, withLocales } from './locale.js';
import { type AugmentSettings, mixShareOf } from './settings.js';
import { type DataSummary, type DataStep, samplesOf, stepOf } from './summary.js';
import { type TemplateSet, templatesIn } from './template-sets.js';

const FILE = 'train.conll';

export interface DataRequest {
  /** Queries can be made without one. */
  train?: string | undefined;
  /** The dev and test sets, none of whose sentences may be generated. */
  reserved: string[];
  gazetteer: Artifact<GazetteerSummary>;
  /** Mined or translated. A language that has none here, and none of the user's, gets wikigain's own. */
  templates: TemplateSet[];
  /** By language, where code-mixing finds names. */
  extracts: Record<string, Artifact<ExtractSummary>>;
  settings: AugmentSettings;
  seed: number;
}

/** What an `augment` command makes, or all that a build does. */
export type DataKind = 'wiki' | 'query' | 'mix' | 'all';

export const trainingSetFile = (data: Artifact<DataSummary>): string => join(data.path, FILE);

/** Makes the drafts of each kind, and notes what became of them. */
class Generation {
  readonly steps: DataStep[] = [];
  readonly warnings: string[] = [];
  private readonly novelty: Novelty;
  private readonly labels: string[];

  constructor(
    private readonly request: DataRequest,
    private readonly corpus: TaggedSentence[],
    reserved: TaggedSentence[],
    private readonly locales: Locales,
  ) {
    this.novelty = new Novelty(corpus, reserved);
    this.labels = corpus.length > 0 ? labelsOf(corpus) : Object.keys(request.gazetteer.summary.labels);
  }

  wiki(): Draft[] {
    const { settings, seed } = this.request;
    if (settings.wikiMultiple === 0) return [];
    const { drafts, drops } = dataWiki(this.corpus, this.locales, { ...settings, seed }, this.novelty);
    const lacking = this.labels.filter((label) => this.locales.all.every(({ names }) => names.all(label).length === 0));
    if (lacking.length > 0)
      this.warnings.push(
        `the gazetteer has no sure names for ${lacking.join(', ')}, so those mentions were not replaced`,
      );
    return this.noted('data-wiki', drafts, drops);
  }

  async query(total: number): Promise<Draft[]> {
    const { templates: sets, settings, seed } = this.request;
    const format = {
      scheme: this.corpus.length > 0 ? schemeOf(this.corpus) : 'bio',
      columns: this.corpus[0]?.columns?.[0]?.length ?? 0,
    } as const;
    const [made, locales] = [[] as Draft[][], total > 0 ? this.locales.all : []];
    if (total > 0) this.steps.push(...sets.flatMap(({ summary }) => summary.steps));
    if (total > 0) this.warnings.push(...new Set(sets.flatMap(({ summary }) => summary.warnings)));
    for (const [place, locale] of locales.entries()) {
      const [{ lang }, sentences] = [locale, Math.floor((total + place) / locales.length)];
      const templates = await templatesIn(lang, sets, settings);
      if (templates.length === 0) {
        this.warnings.push(
          `there are no query templates in ${lang}: give augment.templates, augment.logs or augment.translator in wikigain.yaml`,
        );
        continue;
      }
      const order = { sentences, noEntityShare: settings.noEntityShare, labels: this.labels, format, seed };
      const { drafts, drops, unfilled } = dataQuery(templates, locale, order, this.novelty);
      if (unfilled.length > 0 && sentences >= 2 * this.labels.length)
        this.warnings.push(
          `no query in ${lang} has ${unfilled.join(', ')}: the gazetteer has no sure names, or no template has a slot, for them`,
        );
      if (drafts.length < sentences)
        this.warnings.push(
          `the templates and names in ${lang} gave ${count(drafts.length)} queries, of ${count(sentences)} wanted`,
        );
      made.push(this.noted(`data-query in ${lang}`, drafts, drops));
    }
    return made.flat();
  }

  mix(drafts: readonly Draft[]): (Draft | undefined)[] {
    if (drafts.length === 0) return [];
    const { extracts, seed } = this.request;
    const folders = Object.fromEntries(Object.entries(extracts).map(([lang, { path }]) => [lang, path]));
    const { mixed, drops } = codeMix(drafts, folders, this.locales, seed, this.novelty);
    if (
      this.noted(
        'code-mixing',
        mixed.flatMap((own) => own ?? []),
        drops,
      ).length === 0
    )
      this.warnings.push(
        `nothing was code-mixed: no mention is a Wikidata item with another name in ${Object.keys(extracts).join(', ')}`,
      );
    return mixed;
  }

  /** In a build, a sentence is mixed in place, and stays as it was if it cannot be. */
  async all(): Promise<Draft[]> {
    const { settings, gazetteer, seed } = this.request;
    const originals = this.corpus.filter((sentence) => !isGenerated(sentence)).length;
    const queries = Math.min(settings.querySentences, Math.round(settings.queryMultiple * originals));
    const drafts = [...this.wiki(), ...(await this.query(queries))];
    const [random, share] = [seededRandom(seed, 'mix-share'), mixShareOf(gazetteer.summary.lang, settings)];
    const chosen = range(drafts.length).filter((place) => drafts[place]!.names.length > 0 && random() < share);
    this.mix(chosen.map((place) => drafts[place]!)).forEach((mixed, turn) => mixed && (drafts[chosen[turn]!] = mixed));
    return drafts;
  }

  async make(kind: DataKind): Promise<Draft[]> {
    if (kind === 'query') return this.query(this.request.settings.querySentences);
    if (kind !== 'mix') return this[kind]();
    return this.mix(range(this.corpus.length).map(drafterFor(this.corpus, this.locales))).flatMap((own) => own ?? []);
  }

  private noted(name: string, drafts: Draft[], drops: Drops): Draft[] {
    this.steps.push(stepOf(name, drafts.length, drops));
    return drafts;
  }
}

/** The corpus and then the new sentences, which name their sources by place in the file. Queries alone need no corpus. */
export async function generateData(
  { home, onProgress }: StepContext,
  kind: DataKind,
  request: DataRequest,
): Promise<{ sentences: TaggedSentence[]; summary: DataSummary }> {
  onProgress({ task: 'generating sentences' });
  const corpus = request.train === undefined ? [] : await readTrainingCorpus(request.train);
  const reserved = (await Promise.all(request.reserved.map(readTaggedCorpus))).flat();
  return withLocales(home, request.gazetteer, corpus, async (locales) => {
    const generation = new Generation(request, corpus, reserved, locales);
    const before = kind === 'query' ? [] : corpus;
    const generated = (await generation.make(kind)).map((draft, place) =>
      sentenceOf({
        ...draft,
        attributes: { id: `${draft.attributes.domain}-${before.length + place + 1}`, ...draft.attributes },
      }),
    );
    const [sentences, { steps, warnings }] = [[...before, ...generated], generation];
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
  });
}

export async function buildTrainingSet(
  context: StepContext,
  request: DataRequest & { train: string },
): Promise<Artifact<DataSummary>> {
  const { train, reserved, gazetteer, templates, extracts, settings, seed } = request;
  const { logs, translator, maxQueries, templates: files, ...amounts } = settings;
  const inputs = {
    corpora: await Promise.all([train, ...reserved].map(hashFile)),
    gazetteer: gazetteer.id,
    sets: templates.map(({ id }) => id),
    templates: await Promise.all(languagesOf(gazetteer.summary).map((lang) => templatesIn(lang, [], settings))),
    extracts: Object.entries(extracts)
      .map(([lang, { summary }]) => [lang, summary.digest])
      .sort(),
    amounts,
    seed,
  };
  return produce(context, { kind: 'data', version: 2, inputs }, async (folder) => {
    const { sentences, summary } = await generateData(context, 'all', request);
    await writeCorpus(join(folder, FILE), sentences, 'conll');
    return summary;
  });
}
