import { existsSync } from 'node:fs';
import { join } from 'node:path';
import { readTrainingCorpus } from '../corpus/files.js';
import { isGenerated } from '../corpus/provenance.js';
import { labelsOf, type Sentence } from '../corpus/sentence.js';
import type { Artifact } from '../platform/artifacts.js';
import { memoized, range } from '../platform/collections.js';
import { readStored, writeWhole } from '../platform/files.js';
import type { Extract, ExtractSummary } from '../wikidata/extract-file.js';
import { ancestryFrom } from './class-graph.js';
import { ruleAgainst, scriptsOf } from './denoise.js';
import { type NameKnowledge, prospectsOf } from './judge.js';
import { type Example, fitLogistic } from './logistic.js';
import { Mapping, type MappingBasis, type Votes } from './mapping.js';
import { cluesOf, startingWeights } from './name-clues.js';
import { readOverrides } from './overrides.js';
import { defaultLabels, loadPriors } from './priors.js';
import { type Usages, usageOfNames, usageOfWords, useCount, withKeys } from './usage.js';
import { countVotes, type Evidence, learnVotes } from './votes.js';

const FILE = 'lessons.json';
const FORMAT = 1;
const FOLDS = 4;
const PULL = 3;

/** What is settled before learning begins. */
export interface Given extends Omit<MappingBasis, 'ancestry'> {
  sentences: readonly Sentence[];
}

/** All that a corpus taught: with an extract, enough to judge any name. */
export interface Lessons extends NameKnowledge, Omit<MappingBasis, 'ancestry'> {
  votes: Votes;
  /** The id of the extract that it was learned with. */
  extract: string;
}

/** The corpus's own sentences, and what is settled before they are learned from. */
export async function readGiven(home: string, lang: string, train: string | undefined): Promise<Given> {
  const sentences = train ? (await readTrainingCorpus(train)).filter((sentence) => !isGenerated(sentence)) : [];
  const labels = train ? labelsOf(sentences) : defaultLabels();
  return { sentences, labels, priors: loadPriors(labels), overrides: readOverrides(home, lang, labels) };
}

export function mappingOf({ labels, priors, overrides, votes }: Lessons, extract: Extract): Mapping {
  return new Mapping({ labels, priors, overrides, ancestry: ancestryFrom(extract.parentsOf) }, votes);
}

/** Each name is an example under a mapping that it had no vote in, as the names of new text will be. */
function examplesOf(mapping: Mapping, evidence: readonly Evidence[], known: Omit<NameKnowledge, 'weights'>): Example[] {
  const { basis } = mapping;
  return range(FOLDS).flatMap((fold) => {
    const blind = new Mapping(
      basis,
      countVotes(
        mapping,
        evidence.filter((_, place) => place % FOLDS !== fold),
      ),
    );
    return evidence.flatMap(({ key, usage, namings }, place) => {
      if (place % FOLDS !== fold || ruleAgainst(key, known.scripts, undefined)) return [];
      const uses = useCount(usage);
      // The clues matter for names that the corpus lacks, and its rarest names are the most like those.
      return prospectsOf(blind, namings).map((prospect) => ({
        features: cluesOf(prospect, basis.labels, known.words, usage),
        outcome: (usage.mentions[prospect.label] ?? 0) / uses,
        weight: 1 / Math.sqrt(uses),
      }));
    });
  });
}

/** `extraKeys` are counted in the corpus as Wikidata's names are. */
export function learnMapping(
  { sentences, ...given }: Given,
  extract: Extract,
  extraKeys: Iterable<string> = [],
): { names: Usages; evidence: Evidence[]; votes: Votes; mapping: Mapping } {
  const inWikidata = memoized((prefix: string) => extract.keyFrom(prefix) ?? '');
  const names = usageOfNames(sentences, withKeys(inWikidata, extraKeys));
  const evidence = [...names].map(([key, usage]) => ({ key, usage, namings: extract.namingsOf(key) }));
  const basis = { ...given, ancestry: ancestryFrom(extract.parentsOf) };
  const votes = learnVotes(basis, evidence);
  return { names, evidence, votes, mapping: new Mapping(basis, votes) };
}

/** Goes on from a learned mapping to which of its names to believe. */
export function learnLessons(
  { sentences, ...given }: Given,
  { names, evidence, votes, mapping }: ReturnType<typeof learnMapping>,
  { id, summary }: Artifact<ExtractSummary>,
  minChance: number,
): Lessons {
  const known = { names, words: usageOfWords(sentences), scripts: scriptsOf(sentences, summary.scripts), minChance };
  const weights = fitLogistic(examplesOf(mapping, evidence, known), startingWeights(given.labels), PULL);
  return { ...given, ...known, votes, weights, extract: id };
}

type Stored = Omit<Lessons, 'names' | 'words' | 'votes'> & { format: number } & Record<'names' | 'words' | 'votes', []>;

export function writeLessons(folder: string, lessons: Lessons): Promise<void> {
  const [names, words, votes] = [[...lessons.names], [...lessons.words], [...lessons.votes]];
  return writeWhole(join(folder, FILE), JSON.stringify({ format: FORMAT, ...lessons, names, words, votes }));
}

/** An imported gazetteer has none. */
export function readLessons(folder: string): Lessons | undefined {
  const file = join(folder, FILE);
  if (!existsSync(file)) return undefined;
  const { names, words, votes, ...rest } = readStored<Omit<Stored, 'format'>>(
    file,
    'what the gazetteer learned',
    FORMAT,
  );
  return { ...rest, names: new Map(names), words: new Map(words), votes: new Map(votes) };
}
