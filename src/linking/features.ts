// What the choice of an item weighs. Having no item is one of the choices, and all its features are 0.
import { initialsOf } from '../gazetteer/items/name-forms.js';
import { memoized, sum } from '../platform/collections.js';
import { hasCapital, isLowerCase } from '../text/case.js';
import { keysIn } from '../text/stems.js';
import type { Candidate } from './candidates.js';
import type { ContextFit } from './context-fit.js';
import type { NameGroup, Relation } from './mentions.js';

/** A longer name in the document that a mention may be short for. */
export interface Antecedent {
  relation: Relation;
  /** Whether it is written like a person's name, or labelled as one. */
  isPersonal: boolean;
  /** The chance of each of its items. */
  chances: ReadonlyMap<number, number>;
}

export interface MentionFacts extends NameGroup {
  /** The gazetteer's labels that the mention's label can mean. Empty if it has none, or one of another scheme. */
  labels: readonly string[];
  /** Whether its label is that of people. */
  isPerson: boolean;
  /** Whether the text around it has capitals. */
  isCased: boolean;
  fit: ContextFit | undefined;
  antecedents: Antecedent[];
  /** The chance of each item that the document's names have led to so far. */
  linked: ReadonlyMap<number, number>;
  /** Those that its name led to, and that may take its label. */
  candidates: readonly Candidate[];
}

/** A candidate that only an antecedent led to has no form. */
export type Choice = Pick<Candidate, 'item'> & Partial<Candidate>;

/** With fewer sitelinks than about this, differences say little. */
const FEW_SITELINKS = 10;
/** Items were first made for existing articles, the best-known first. From about here on, an id tells only their age. */
const NEW_ID = 10_000_000;
/** A shorter name is too often near another. */
const MIN_MISSPELT = 10;

const SPORTS_TEAM = 12973014;
const CHARACTER = 95074;
const CITY = 515;
const AWARD = 618779;
const LANGUAGE = 34770;
/** Of creative works, of films and of video games. */
const SERIES = [7725310, 24856, 7058673];

const isWhole = ({ form, rewrite }: Choice): boolean =>
  (form === 'label' || form === 'alias' || form === 'spelling') && rewrite !== 'part';
const isShort = (choice: Choice): boolean => choice.form !== undefined && !isWhole(choice);
const isLabel = ({ form, rewrite }: Choice): boolean => form === 'label' && rewrite === 'none';
const isOneWord = ({ words }: MentionFacts): boolean => words.length === 1;
const newness = ({ item }: Choice): number => Math.log10(Math.min(item.id, NEW_ID)) - 5;
const isOf = ({ item }: Choice, ...families: string[]): boolean => families.includes(item.kind.family ?? '');
const isA = ({ item }: Choice, ...classes: number[]): boolean => classes.some((id) => item.kind.classes.includes(id));

const isOldest = (choice: Choice, { candidates }: MentionFacts, isOfSort: (choice: Choice) => boolean): boolean =>
  isOfSort(choice) && candidates.every((other) => other.item.id >= choice.item.id || !isOfSort(other));

/** Whether two keys differ in no more than two neighbouring letters. */
function isNear(a: string, b: string): boolean {
  let head = 0;
  while (head < a.length && a[head] === b[head]) head++;
  let tail = 0;
  while (head + tail < Math.min(a.length, b.length) && a.at(-1 - tail) === b.at(-1 - tail)) tail++;
  return Math.max(a.length, b.length) - head - tail <= 2;
}

const wordsOfName = memoized(keysIn, 1000);

/** For an item that a part of the mention led to, what the whole mention is to the item's name. */
function wholeMentionOf(choice: Choice, { key, words }: MentionFacts): 'titled' | 'misspelt' | 'within' | undefined {
  if (choice.rewrite !== 'part') return undefined;
  const name = wordsOfName(choice.item.name);
  if (isOf(choice, 'PER') && name.length > 1 && key.endsWith(name.join(''))) return 'titled';
  if (key.length >= MIN_MISSPELT && isNear(key, name.join(''))) return 'misspelt';
  return words.every((word) => name.includes(word)) ? 'within' : undefined;
}

/** The chance that the item takes the mention's label, and that it takes another. */
function labelChances(
  { item, listedAs = [] }: Choice,
  { labels }: Pick<MentionFacts, 'labels'>,
): [same: number, other: number] {
  if (labels.length === 0) return [0, 0];
  if (listedAs.some((label) => labels.includes(label))) return [1, 0];
  const total = sum(Object.values(item.kind.labels));
  const same = sum(labels.map((label) => item.kind.labels[label] ?? 0));
  // An item whose classes mostly have no label counts for neither.
  const scale = Math.max(total, 0.3);
  return [same / scale, (total - same) / scale];
}

export const mayTakeLabel = (choice: Choice, labels: readonly string[]): boolean =>
  labelChances(choice, { labels })[1] < 0.9;

/** The chance that the item is that of a longer name which stands in one of these relations. */
function followed({ item }: Choice, { antecedents }: MentionFacts, ...relations: Relation[]): number {
  const related = antecedents.filter(({ relation }) => relations.includes(relation));
  return Math.max(0, ...related.map(({ chances }) => chances.get(item.id) ?? 0));
}

/** The chance that a longer name of this sort stands for something else than the item, or for nothing known. */
function contradicted(
  { item }: Choice,
  { antecedents }: MentionFacts,
  isOfSort: (each: Antecedent) => boolean,
): number {
  const related = antecedents.filter(isOfSort);
  return related.length === 0 ? 0 : 1 - Math.max(...related.map(({ chances }) => chances.get(item.id) ?? 0));
}

const WORDS: Relation[] = ['lastWords', 'firstWords', 'innerWords'];

type Feature = [description: string, value: (choice: Choice, mention: MentionFacts) => number | boolean];

export const FEATURES = {
  always: ['any item, against none', () => 1],

  alias: ['the name is an alias', ({ form }) => form === 'alias'],
  aliasOfMany: [
    'an alias, by how many the item has',
    ({ form, item }) => (form === 'alias' ? Math.log(item.names) : 0),
  ],
  aliasBesideLabel: [
    "an alias that is another item's label",
    ({ form }, { candidates }) => form === 'alias' && candidates.some(isLabel),
  ],
  aliasInitials: [
    "an alias that is the initials of the item's name",
    ({ form, item }, { name }) => form === 'alias' && name.replaceAll('.', '') === initialsOf(item.name.split(' ')),
  ],
  ownName: ["the mention is the item's name, letter for letter", ({ item }, { name }) => item.name === name],
  only: [
    'no other item has the whole name',
    (choice, { candidates }) => isWhole(choice) && candidates.every((other) => other === choice || !isWhole(other)),
  ],
  oneWord: ['a name of one word', (choice, mention) => isWhole(choice) && isOneWord(mention)],
  oneWordAlias: ['an alias of one word', ({ form }, mention) => form === 'alias' && isOneWord(mention)],
  spelling: ['the name has other accents', ({ form }) => form === 'spelling'],
  shortened: ['the name without its article, title or legal form', ({ form }) => form === 'shortened'],
  surname: ['a surname', ({ form }) => form === 'surname'],
  oneOfWords: ["an organisation's first or last word", ({ form }) => form === 'firstWord' || form === 'lastWord'],
  nickname: ["a team's last word", (choice) => choice.form === 'lastWord' && isA(choice, SPORTS_TEAM)],
  initials: ["an organisation's initials", ({ form }) => form === 'initials'],
  shortNamesakes: ['how many share the short form', (choice) => (isShort(choice) ? Math.log(choice.namesakes!) : 0)],
  shortBesideWhole: [
    'a short form, where another item has the whole name',
    (choice, { candidates }) => isShort(choice) && candidates.some(isWhole),
  ],

  inflected: ['the mention has an affix or article', ({ rewrite }) => rewrite === 'inflected' || rewrite === 'article'],
  plural: ['one is the plural of the other', ({ rewrite }) => rewrite === 'plural'],
  sound: ['the mention sounds like the name', ({ rewrite }) => rewrite === 'sound'],
  demonym: ["the mention is the place's adjective", ({ rewrite }) => rewrite === 'demonym'],
  qualified: ['the mention goes on after a comma', ({ rewrite }) => rewrite === 'qualified'],
  part: ['only a part of the mention matches', ({ rewrite }) => rewrite === 'part'],
  titled: ["the rest is a person's title", (choice, mention) => wholeMentionOf(choice, mention) === 'titled'],
  misspelt: ['the rest is misspelt', (choice, mention) => wholeMentionOf(choice, mention) === 'misspelt'],
  within: ["the rest is in the item's name too", (choice, mention) => wholeMentionOf(choice, mention) === 'within'],
  classed: [
    'the rest says what the item is',
    ({ rewrite, item }, { fit }) => rewrite === 'part' && (fit?.describesRest(item) ?? false),
  ],

  commonNoun: [
    'a common noun, for a mention with a capital',
    ({ nameCase }, { name }) => nameCase === 'lower' && hasCapital(name),
  ],
  lowerCaseNoun: [
    'a common noun, for a mention with none',
    ({ nameCase }, { name }) => nameCase === 'lower' && !hasCapital(name),
  ],
  lacksCapital: [
    'a proper name, for a mention in lower case in cased text',
    ({ nameCase }, { name, isCased }) => nameCase !== 'lower' && isCased && isLowerCase(name),
  ],

  sitelinks: [
    'fewer sitelinks than the best-known candidate',
    ({ item }, { candidates }) => {
      const most = Math.max(item.sitelinks, ...candidates.filter(isWhole).map((other) => other.item.sitelinks));
      return Math.log((item.sitelinks + FEW_SITELINKS) / (most + FEW_SITELINKS));
    },
  ],
  fame: ['its sitelinks, if it has many', ({ item }) => Math.log(Math.max(1, item.sitelinks / FEW_SITELINKS))],
  newness: ["the size of the item's id", newness],
  oneWordNewness: ['the same, for one word', (choice, mention) => (isOneWord(mention) ? newness(choice) : 0)],
  oldest: ['the lowest id with the whole name', (choice, mention) => isOldest(choice, mention, isWhole)],
  oldestLabel: ['the lowest id with it for a label', (choice, mention) => isOldest(choice, mention, isLabel)],
  names: ['how many names the item has', ({ item }) => Math.log(item.names)],
  wellKnown: ['a country or a great city', ({ item }) => item.kind.isWellKnown ?? false],

  person: ['a person', (choice) => isOf(choice, 'PER')],
  oneWordPerson: ['a person, for one word', (choice, mention) => isOf(choice, 'PER') && isOneWord(mention)],
  organisation: ['an organisation', (choice) => isOf(choice, 'GRP', 'CORP')],
  work: ['a work', (choice) => isOf(choice, 'CW')],
  series: ['a series of works', (choice) => isA(choice, ...SERIES)],
  character: ['a fictional character', (choice) => isA(choice, CHARACTER)],
  city: ['a city', (choice) => isA(choice, CITY)],
  team: ['a sports team', (choice) => isA(choice, SPORTS_TEAM)],
  award: ['an award', (choice) => isA(choice, AWARD)],
  language: ['a language', (choice) => isA(choice, LANGUAGE)],

  labelled: ['the mention has a label', (_, { labels }) => labels.length > 0],
  sameLabel: ["the item's classes fit that label", (choice, mention) => labelChances(choice, mention)[0]],
  otherLabel: ['they fit another label', (choice, mention) => labelChances(choice, mention)[1]],
  personOrNot: [
    'only one of the two is a person',
    (choice, mention) => (isOf(choice, 'PER') === mention.isPerson ? 0 : labelChances(choice, mention)[1]),
  ],

  nearWords: ['its description shares words with the context', ({ item }, { fit }) => fit?.ofNearWords(item) ?? 0],
  region: [
    'a place whose description has the name after the comma, as in "Paris, Texas"',
    (choice, { fit }) => isWhole(choice) && isOf(choice, 'LOC') && (fit?.hasRegion(choice.item) ?? false),
  ],
  passage: ['it shares words with the whole passage', ({ item }, { fit }) => fit?.ofPassage(item) ?? 0],
  classNamed: ['the context names its class', ({ item }, { fit }) => fit?.ofClasses(item) ?? 0],

  unnamed: ['only a longer name in the document leads to it', ({ form }) => form === undefined],
  namedBefore: ['another name in the document has the item', ({ item }, { linked }) => linked.get(item.id) ?? 0],
  fullName: [
    'a person whose full name is in the document',
    (choice, mention) => (isOf(choice, 'PER') ? followed(choice, mention, ...WORDS) : 0),
  ],
  longerName: [
    'another thing whose longer name is in the document',
    (choice, mention) => (isOf(choice, 'PER') ? 0 : followed(choice, mention, ...WORDS)),
  ],
  abbreviation: ['the document spells the initials out', (choice, mention) => followed(choice, mention, 'initials')],
  otherSurname: [
    "the mention ends another person's name in the document",
    (choice, mention) => contradicted(choice, mention, (each) => each.isPersonal && each.relation === 'lastWords'),
  ],
  otherLongerName: [
    'the mention is a part of another name in the document',
    (choice, mention) => contradicted(choice, mention, ({ relation }) => relation !== 'initials'),
  ],
  otherAbbreviation: [
    'the mention abbreviates another name in the document',
    (choice, mention) => contradicted(choice, mention, ({ relation }) => relation === 'initials'),
  ],
} satisfies Record<string, Feature>;

export const FEATURE_NAMES = Object.keys(FEATURES) as (keyof typeof FEATURES)[];
const VALUES = Object.values<Feature>(FEATURES).map(([, value]) => value);

export const featuresOf = (choice: Choice, mention: MentionFacts): number[] =>
  VALUES.map((value) => Number(value(choice, mention)));
