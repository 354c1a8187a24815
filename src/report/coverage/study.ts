import { existsSync } from 'node:fs';
import { join } from 'node:path';
import { hashCorpus, readTaggedCorpus } from '../../corpus/files.js';
import { originalsOf } from '../../corpus/provenance.js';
import { mentionKeys, type Sentence } from '../../corpus/sentence.js';
import { applyEdits } from '../../gazetteer/edits/apply-edits.js';
import { editsProblem } from '../../gazetteer/edits/edits-file.js';
import { type MappedClass, readMappedClasses } from '../../gazetteer/classes/mapping-file.js';
import { type GazetteerSummary, requireGazetteer, withGazetteer } from '../../gazetteer/store/gazetteer.js';
import { type Artifact, artifactPath, findArtifact, produce, type StepContext } from '../../platform/artifacts.js';
import { publishedOf, readPointer, type Version } from '../../platform/current.js';
import { hashValue, readStored, writeJson } from '../../platform/files.js';
import { normalForm } from '../../text/normal-form.js';
import { findNamesakes, type Namesake } from '../../wikidata/namesakes.js';
import { explainMisses, type Miss } from './causes.js';
import { type Advice, adviseOn, NO_ADVICE } from './fixes.js';
import type { PaperRow } from './paper.js';
import { type FalseHit, type Phrase, type Tallies, tallyMatches } from './tallies.js';
import type { TriedEdit } from './trials.js';

const FORMAT = 1;
const STUDY_FILE = 'study.json';
const MENTIONS_FILE = 'mentions.json';
const NAMESAKES_FILE = 'namesakes.json';
const MAX_VERSIONS = 24;

type Figures = Pick<Tallies, 'coverage' | 'precision' | 'labels'> & { entries: number };

export interface VersionFigures extends Figures, Pick<Version, 'time'> {
  version: string;
  state: 'current' | 'earlier' | 'held' | 'rolled back';
  reasons: string[];
}

/** One language's measurements, as they are stored. */
export interface Study extends Figures {
  version: string;
  sentences: number;
  /** Oldest first, each measured on this corpus. */
  versions: VersionFigures[];
  misses: (Miss & Advice)[];
  falseHits: (FalseHit & Advice)[];
  mapping: MappedClass[];
}

export interface LanguageReport extends Study {
  lang: string;
  corpus: string;
  paper: PaperRow | null;
  /** The missed mentions, by cause. */
  causes: Partial<Record<Miss['cause'], number>>;
}

export interface CoverageReport {
  caveat: string;
  warnings: string[];
  languages: LanguageReport[];
}

function readPart<T>(folder: string, name: string): T {
  return readStored<T>(join(folder, name), 'the study of coverage', FORMAT);
}

/** The fixes in a study of the first release were never tried, and so are not offered. */
export function readStudy(folder: string): Study {
  const study = readPart<Study>(folder, STUDY_FILE);
  for (const finding of [...study.misses, ...study.falseHits]) if (!finding.effects) Object.assign(finding, NO_ADVICE);
  return study;
}

export const readNamesakes = (folder: string): Map<string, Namesake> =>
  new Map(readPart<{ found: [string, Namesake][] }>(folder, NAMESAKES_FILE).found);

type VersionLabel = Pick<VersionFigures, 'version' | 'time' | 'state' | 'reasons'>;

/** The versions that changed the gazetteer, and whose files still exist. */
function versionsOf(home: string, lang: string, current: string): VersionLabel[] {
  const pointer = readPointer(home, lang);
  const published = publishedOf(pointer);
  const firsts = published.filter((version, index) => version.gazetteer !== published[index - 1]?.gazetteer);
  return pointer.versions
    .filter(
      (version) => firsts.includes(version) || !published.some(({ gazetteer }) => gazetteer === version.gazetteer),
    )
    .map((version): VersionLabel => {
      const { gazetteer = '', time, state, reasons = [] } = version;
      if (version === firsts.at(-1)) return { version: current, time, state: 'current', reasons };
      return { version: gazetteer, time, state: state === 'published' ? 'earlier' : state, reasons };
    })
    .filter(({ version }) => findArtifact(home, 'gazetteer', version))
    .slice(-MAX_VERSIONS);
}

function figuresOf(folder: string, sentences: readonly Sentence[]): Promise<Figures> {
  return withGazetteer(folder, ({ match, counts, entries }) => {
    const { coverage, precision, labels } = tallyMatches(match, counts, sentences);
    return { entries, coverage, precision, labels };
  });
}

function withAdvice(
  { path: folder, summary: { lang } }: Artifact<GazetteerSummary>,
  { misses, falseHits }: { misses: Miss[]; falseHits: FalseHit[] },
  corpora: Parameters<typeof adviseOn>[2],
): Pick<Study, 'misses' | 'falseHits'> {
  const editsOf = (phrases: Phrase[], action: TriedEdit['action']): [Phrase, TriedEdit][] =>
    phrases
      .filter(({ name }) => normalForm(name))
      .map((phrase) => [phrase, { action, name: phrase.name, label: phrase.label }]);
  const edits = new Map([...editsOf(misses, 'add'), ...editsOf(falseHits, 'block')]);
  const advice = adviseOn([...edits.values()], { lang, folder }, corpora);
  const advised = <Finding extends Phrase>(finding: Finding): Finding & Advice => ({
    ...finding,
    ...(advice.get(edits.get(finding)!) ?? NO_ADVICE),
  });
  return { misses: misses.map(advised), falseHits: falseHits.map(advised) };
}

/**
 * Measures a language's gazetteer and its other versions on a corpus, and explains what the current one gets wrong.
 * Fixes are tried on `train` too. If the edits cannot be read, it measures the version that was last published.
 */
export async function studyCoverage(
  context: StepContext,
  lang: string,
  file: string,
  train?: string,
): Promise<Artifact<object>> {
  const { home, onProgress } = context;
  const published = requireGazetteer(home, lang);
  const current = editsProblem(home, lang) ? published : await applyEdits(context, published);
  const shown = versionsOf(home, lang, current.id);
  const inputs = { study: current.id, file: await hashCorpus(file), train: train && (await hashCorpus(train)), shown };
  return produce(context, { kind: 'coverage', version: 3, inputs }, async (folder) => {
    const sentences = await readTaggedCorpus(file);
    const corpora = {
      corpus: sentences,
      train: train === undefined ? undefined : originalsOf(await readTaggedCorpus(train)),
    };
    await writeJson(join(folder, MENTIONS_FILE), { format: FORMAT, keys: [...mentionKeys(sentences)] });
    onProgress({ task: `explaining the misses in ${lang}` });
    const study = await withGazetteer(current.path, (gazetteer): Omit<Study, 'versions'> => {
      const { misses, falseHits, ...figures } = tallyMatches(gazetteer.match, gazetteer.counts, sentences);
      const findings = { misses: explainMisses(home, current, gazetteer, misses), falseHits };
      onProgress({ task: `trying the fixes in ${lang}` });
      return {
        version: current.id,
        sentences: sentences.length,
        entries: gazetteer.entries,
        ...figures,
        ...withAdvice(current, findings, corpora),
        mapping: readMappedClasses(current.path),
      };
    });
    const { misses, falseHits, mapping, ...head } = study;
    const { entries, coverage, precision, labels } = head;
    // A gazetteer may have been published more than once, and the current one is measured already.
    const measured = new Map<string, Figures>([[current.id, { entries, coverage, precision, labels }]]);
    const versions: VersionFigures[] = [];
    for (const shownVersion of shown) {
      onProgress({ task: `measuring the versions of ${lang}`, done: versions.length, total: shown.length });
      const id = shownVersion.version;
      if (!measured.has(id)) measured.set(id, await figuresOf(artifactPath(home, 'gazetteer', id), sentences));
      versions.push({ ...shownVersion, ...measured.get(id)! });
    }
    await writeJson(join(folder, STUDY_FILE), { format: FORMAT, ...head, versions, misses, falseHits, mapping });
    return {};
  });
}

/** A study that the first release made, in a workflow that is still running, has no file of mention keys. */
function readMentionKeys(folder: string): string[] {
  return existsSync(join(folder, MENTIONS_FILE)) ? readPart<{ keys: string[] }>(folder, MENTIONS_FILE).keys : [];
}

/** Which of the names that a language's extract lacks are in the entity index under another language. */
export async function studyNamesakes(
  context: StepContext,
  studies: readonly { path: string }[],
): Promise<Artifact<object>> {
  const misses = studies.flatMap(({ path }) => readStudy(path).misses);
  const missed = new Set(misses.flatMap(({ cause, key }) => (cause === 'not in Wikidata' ? key : [])));
  const mentions = studies.flatMap(({ path }) => readMentionKeys(path));
  const found = [...(await findNamesakes(context, missed, mentions))];
  return produce(context, { kind: 'coverage', version: 1, inputs: { namesakes: hashValue(found) } }, async (folder) => {
    await writeJson(join(folder, NAMESAKES_FILE), { format: FORMAT, found });
    return {};
  });
}
