import { originalsOf } from '../corpus/provenance.js';
import { labelsOf, type TaggedSentence } from '../corpus/sentence.js';
import { schemeOf } from '../corpus/tags.js';
import type { GazetteerSummary } from '../gazetteer/store/gazetteer.js';
import type { Artifact } from '../platform/artifacts.js';
import { range } from '../platform/collections.js';
import { seededRandom } from '../platform/random.js';
import { count } from '../text/figures.js';
import type { TextStyle } from '../text/tokens.js';
import type { ExtractSummary } from '../wikidata/extract-file.js';
import { codeMix } from './code-mix.js';
import { dataQuery } from './data-query.js';
import { dataWiki, drafterFor } from './data-wiki.js';
import { type Draft, type Drops, Deduplicator } from './draft.js';
import type { RowFormat } from './fill-template.js';
import type { Locale, Locales } from './locale.js';
import { type AugmentSettings, mixShareOf } from './settings.js';
import { type DataStep, stepOf } from './summary.js';
import { type TemplateSet, templatesIn } from './template-sets.js';

export interface DataRequest {
  /** Queries can be made without one. */
  train?: string | undefined;
  /** For a build with no corpus: that of its unlabelled text. */
  style?: TextStyle | undefined;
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

/** A build with no corpus makes as many queries as one with this many sentences. */
const SIZE_WITHOUT_CORPUS = 1000;

const isDraft = (draft: Draft | undefined): draft is Draft => draft !== undefined;

/** Makes the drafts of each kind, and records how many were kept and dropped. */
export class Generation {
  readonly steps: DataStep[] = [];
  readonly warnings: string[] = [];
  private readonly deduplicator: Deduplicator;
  private readonly labels: string[];
  /** Labels that the user gave names or classes, and that the corpus lacks. Only a template's slot can teach one. */
  private readonly newLabels: string[];
  private readonly format: RowFormat;

  constructor(
    private readonly request: DataRequest,
    private readonly corpus: TaggedSentence[],
    reserved: TaggedSentence[],
    private readonly locales: Locales,
  ) {
    this.deduplicator = new Deduplicator(corpus, reserved);
    this.labels = corpus.length > 0 ? labelsOf(corpus) : Object.keys(request.gazetteer.summary.labels);
    const customLabels = [...locales.addedLabels, ...(request.gazetteer.summary.userLabels ?? [])];
    this.newLabels = [...new Set(customLabels)].filter((label) => !this.labels.includes(label)).sort();
    this.format = {
      scheme: corpus.length > 0 ? schemeOf(corpus) : 'bio',
      columns: corpus[0]?.columns?.[0]?.length ?? 0,
    };
  }

  async make(kind: DataKind): Promise<Draft[]> {
    if (kind === 'wiki') return this.wiki();
    if (kind === 'query') return this.queries(this.request.settings.querySentences);
    if (kind === 'all') return this.all();
    return this.mix(range(this.corpus.length).map(drafterFor(this.corpus, this.locales))).filter(isDraft);
  }

  /** In a build, a sentence is mixed in place, and stays as it was if it cannot be. */
  private async all(): Promise<Draft[]> {
    const { settings, gazetteer, seed } = this.request;
    const queries = Math.round(settings.queryMultiple * (originalsOf(this.corpus).length || SIZE_WITHOUT_CORPUS));
    const drafts = [...this.wiki(), ...(await this.queries(Math.min(settings.querySentences, queries)))];
    this.warnOfUntaught(drafts, Math.min(settings.querySentences, queries) > 0);
    const random = seededRandom(seed, 'mix-share');
    const share = mixShareOf(gazetteer.summary.lang, settings);
    const chosen = range(drafts.length).filter((index) => drafts[index]!.names.length > 0 && random() < share);
    const mixed = this.mix(chosen.map((index) => drafts[index]!));
    chosen.forEach((index, turn) => (drafts[index] = mixed[turn] ?? drafts[index]!));
    return drafts;
  }

  private warnOfUntaught(drafts: readonly Draft[], hasQueries: boolean): void {
    const taught = new Set(drafts.flatMap(({ names }) => names.map(({ label }) => label)));
    for (const label of this.newLabels.filter((newLabel) => !taught.has(newLabel))) {
      const hasNames = this.locales.all.some(({ names }) => names.all(label).length > 0);
      const cause = !hasNames
        ? 'it has no sure names to write into queries'
        : hasQueries
          ? `no template has a slot for it. Name a file with lines such as "what is {${label}}" in augment.templates`
          : 'the settings turn generated queries off';
      this.warn(`the model cannot learn ${label}: the corpus has no mention of it, and ${cause}`);
    }
  }

  private wiki(): Draft[] {
    const { settings, seed } = this.request;
    if (settings.wikiMultiple === 0 || this.corpus.length === 0) return [];
    const { drafts, drops } = dataWiki(this.corpus, this.locales, { ...settings, seed }, this.deduplicator);
    const lacking = this.labels.filter((label) => this.locales.all.every(({ names }) => names.all(label).length === 0));
    if (lacking.length > 0)
      this.warn(`the gazetteer has no sure names for ${lacking.join(', ')}, so those mentions were not replaced`);
    return this.recordStep('data-wiki', drafts, drops);
  }

  private async queries(total: number): Promise<Draft[]> {
    if (total === 0) return [];
    for (const { summary } of this.request.templates) {
      this.steps.push(...summary.steps);
      this.warnings.push(...summary.warnings);
    }
    const { all } = this.locales;
    const made: Draft[][] = [];
    for (const [index, locale] of all.entries())
      made.push(await this.queriesIn(locale, Math.floor((total + index) / all.length)));
    return made.flat();
  }

  private async queriesIn(locale: Locale, sentences: number): Promise<Draft[]> {
    const { lang } = locale;
    const { labels, newLabels, format } = this;
    const { templates: sets, settings, seed } = this.request;
    const templates = await templatesIn(lang, sets, settings);
    if (templates.length === 0) {
      this.warn(`there are no query templates in ${lang}: set augment.templates, augment.logs or augment.translator`);
      return [];
    }
    const options = { sentences, noEntityShare: settings.noEntityShare, labels, newLabels, format, seed };
    const { drafts, drops, unfilled } = dataQuery(templates, locale, options, this.deduplicator);
    // A handful of queries cannot reach every label.
    if (unfilled.length > 0 && sentences >= 2 * labels.length)
      this.warn(`no query in ${lang} has ${unfilled.join(', ')}: there are no sure names, or no slots, for them`);
    if (drafts.length < sentences)
      this.warn(`the templates and names in ${lang} gave ${count(drafts.length)} of ${count(sentences)} queries`);
    return this.recordStep(`data-query in ${lang}`, drafts, drops);
  }

  private mix(drafts: readonly Draft[]): (Draft | undefined)[] {
    if (drafts.length === 0) return [];
    const { extracts, seed } = this.request;
    const { mixed, drops } = codeMix(drafts, extracts, this.locales, seed, this.deduplicator);
    const languages = Object.keys(extracts).join(', ');
    if (this.recordStep('code-mixing', mixed.filter(isDraft), drops).length === 0)
      this.warn(`nothing was code-mixed: no mention is a Wikidata item with another name in ${languages}`);
    return mixed;
  }

  private recordStep(name: string, drafts: Draft[], drops: Drops): Draft[] {
    this.steps.push(stepOf(name, drafts.length, drops));
    return drafts;
  }

  private warn(warning: string): void {
    this.warnings.push(warning);
  }
}
