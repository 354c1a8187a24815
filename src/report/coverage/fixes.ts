// The edits that a report offers. Each is tried first, and none is offered that loses anything.
import { stringify } from 'yaml';
import type { Sentence } from '../../corpus/sentence.js';
import { type Effect, type TriedEdit, tryEdits, tryTogether } from './trials.js';

export interface Fix {
  /** For a POSIX shell. */
  command: string;
  /** The same edit as a line of YAML, and where in the home folder it goes. */
  file: string;
  section: TriedEdit['action'];
  line: string;
}

export interface Advice {
  /** Null if the edit would lose something, or gain too little. */
  fix: Fix | null;
  /** What the edit does on the report's corpus, and on the training corpus if there is one. Null if there is no edit to try. */
  effects: { corpus: Effect; train: Effect | null } | null;
}

/** One or two false hits are often a corpus's oversights, as when it leaves Berlin unlabelled. */
const MIN_FALSE_HITS = 3;

export const NO_ADVICE: Advice = { fix: null, effects: null };

const shellWord = (word: string): string => (/^[\w.-]+$/.test(word) ? word : `'${word.replaceAll("'", `'\\''`)}'`);

export const commandWords = (lang: string, { action, name, label }: TriedEdit): string[] =>
  [
    'wikigain',
    'gazetteer',
    action,
    '--lang',
    lang,
    '--label',
    label,
    ...(name.startsWith('-') ? ['--'] : []),
    name,
  ].map(shellWord);

function fixOf(lang: string, edit: TriedEdit): Fix {
  const { action, name, label } = edit;
  const line = `- ${stringify({ name, label }, { collectionStyle: 'flow', lineWidth: 0 }).trim()}`;
  return { command: commandWords(lang, edit).join(' '), file: `edits/${lang}.yaml`, section: action, line };
}

const loses = ({ lost, falseHits }: Effect): boolean => lost > 0 || falseHits > 0;

export const harms = (onCorpus: Effect, onTrain?: Effect | null): boolean =>
  loses(onCorpus) || (!!onTrain && loses(onTrain));

export const gains = ({ gained, falseHits }: Effect): boolean => gained > 0 || falseHits < 0;

function isWorthOffering({ action }: TriedEdit, onCorpus: Effect, onTrain: Effect | undefined): boolean {
  if (!gains(onCorpus) || harms(onCorpus, onTrain)) return false;
  return action === 'add' || onCorpus.falseHits + (onTrain?.falseHits ?? 0) <= -MIN_FALSE_HITS;
}

/** Edits that are each harmless may still lose together, as when two blocks uncover a third name. Earlier ones stay. */
function harmlessTogether(edits: readonly TriedEdit[], isHarmless: (edits: TriedEdit[]) => boolean): TriedEdit[] {
  const extend = (kept: TriedEdit[], more: readonly TriedEdit[]): TriedEdit[] => {
    if (more.length === 0 || isHarmless([...kept, ...more])) return [...kept, ...more];
    const half = more.length >> 1;
    return half === 0 ? kept : extend(extend(kept, more.slice(0, half)), more.slice(half));
  };
  return extend([], edits);
}

/** Tries each edit on the gazetteer in `folder`. */
export function adviseOn(
  edits: readonly TriedEdit[],
  gazetteer: { lang: string; folder: string },
  corpora: { corpus: readonly Sentence[]; train: readonly Sentence[] | undefined },
): Map<TriedEdit, Advice> {
  const { lang, folder } = gazetteer;
  const { corpus, train } = corpora;
  const onCorpus = tryEdits(folder, edits, corpus);
  const onTrain = train && tryEdits(folder, edits, train);
  const harmless = edits.filter((edit, index) => isWorthOffering(edit, onCorpus[index]!, onTrain?.[index]));
  const effectOf = tryTogether(folder, train ?? corpus);
  const offered = new Set(harmlessTogether(harmless, (some) => !loses(effectOf(some))));
  return new Map(
    edits.map((edit, index) => [
      edit,
      {
        fix: offered.has(edit) ? fixOf(lang, edit) : null,
        effects: { corpus: onCorpus[index]!, train: onTrain?.[index] ?? null },
      },
    ]),
  );
}
