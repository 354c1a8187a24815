import { denoisingRule, RULES } from '../../gazetteer/selection/denoise.js';
import { blocks } from '../../gazetteer/edits/edits.js';
import {
  type BuildExplanation,
  EXTRACT_GONE,
  type ItemExplanation,
  openExplainer,
  type Explainer,
} from '../../gazetteer/explain.js';
import type { FittedParameters } from '../../gazetteer/selection/fit-parameters.js';
import { readParameters } from '../../gazetteer/selection/parameters-file.js';
import { openSoundMatcher } from '../../gazetteer/match/sound/matcher.js';
import type { Gazetteer, GazetteerSummary } from '../../gazetteer/store/gazetteer.js';
import { type Artifact, artifactPath } from '../../platform/artifacts.js';
import type { Phrase } from './tallies.js';

export const CAUSES = [
  'not in Wikidata',
  'no name in this language',
  'type unmapped',
  'dropped by a rule',
  'not listed',
] as const;
/** A sound match that is too weak to keep may still show which item is meant. */
const MIN_SOUND_CHANCE = 0.05;
/** If a class has another label with this chance, it counts as mapped to that. */
const SETTLED_CHANCE = 0.35;
/** Whether a noise rule dropped the item. No other rule drops a whole item. */
const isNoise = ({ rule }: ItemExplanation): boolean => !!rule && rule !== RULES.qualifier && rule !== RULES.script;

export interface Miss extends Phrase {
  /** 'not listed' is for a gazetteer whose source cannot be asked, such as an imported one. */
  cause: (typeof CAUSES)[number];
  detail: string;
  ids: string[];
}

type Diagnosis = Pick<Miss, 'cause' | 'detail' | 'ids'>;

interface Source extends Explainer {
  parameters: FittedParameters;
}

function diagnoseIn(
  { parameters }: Source,
  { items, labels }: BuildExplanation,
  { key, label }: Phrase,
): Diagnosis | undefined {
  const byRule = (detail: string, ids: string[]): Diagnosis => ({ cause: 'dropped by a rule', detail, ids });
  const scored = labels.find((candidate) => candidate.label === label);
  if (items.length === 0) return undefined;
  // A track drops what one of its languages keeps if it is an everyday word in another.
  if (scored?.kept) return byRule(RULES.ordinary, scored.ids);
  if (scored?.ids.length)
    return byRule(
      scored.rule === RULES.unlikely ? `${scored.rule}, at ${scored.chance!.toFixed(2)}` : scored.rule,
      scored.ids,
    );

  const usable = items.filter(({ rule }) => rule !== RULES.script);
  if (usable.length === 0)
    return { cause: 'no name in this language', detail: 'its name in en', ids: items.map(({ id }) => id) };
  const [item] = usable.filter((usableItem) => !isNoise(usableItem)).sort((a, b) => a.chance - b.chance);
  const rule = item ? denoisingRule(key, parameters.scripts, parameters.names.get(key)) : usable[0]!.rule!;
  if (rule) return byRule(rule, [(item ?? usable[0]!).id]);

  const { id, role, path, chance, overridden } = item!;
  if (!role) return { cause: 'type unmapped', detail: 'the item has no class', ids: [id] };
  const isOpen = !overridden && (chance < SETTLED_CHANCE || item!.label === label);
  const detail = `${role} of ${path[0]!.name ? `${path[0]!.name} (${path[0]!.id})` : path[0]!.id} are ${isOpen ? 'mapped to no label' : `mapped to ${item!.label}`}`;
  return { cause: 'type unmapped', detail, ids: [id] };
}

/** The explainer of a language or of each of a track's languages, or the reason that there is none. */
function openSources(home: string, { id, summary }: Artifact<GazetteerSummary>): Source[] | string {
  const sources: Source[] = [];
  for (const version of Object.values(summary.members ?? { [summary.lang]: id })) {
    const parameters = readParameters(artifactPath(home, 'gazetteer', version));
    const explainer = parameters && openExplainer(home, parameters);
    if (explainer) sources.push({ ...explainer, parameters });
  }
  return sources.length > 0 ? sources : summary.dropped ? 'no imported list has it under this label' : EXTRACT_GONE;
}

/** Says why each mention has no match. Names in other languages are not looked at here. */
export function explainMisses(
  home: string,
  version: Artifact<GazetteerSummary>,
  gazetteer: Gazetteer,
  phrases: readonly Phrase[],
): Miss[] {
  const sources = openSources(home, version);
  const sounds = openSoundMatcher(
    { folder: version.path, keyOf: gazetteer.keyOf, isBlocked: () => false },
    MIN_SOUND_CHANCE,
  );

  function diagnose(missed: Phrase): Diagnosis {
    const phrase = { ...missed, key: missed.key && gazetteer.keyOf(missed.name) };
    const edits = gazetteer.editsOf(phrase.key);
    const tokens = phrase.name.split(' ');
    if (!phrase.key) return { cause: 'dropped by a rule', detail: 'only punctuation', ids: [] };
    if (edits && blocks(edits, phrase.label))
      return { cause: 'dropped by a rule', detail: 'blocked by your edits', ids: [] };
    if (typeof sources === 'string') return { cause: 'not listed', detail: sources, ids: [] };
    const found = sources.flatMap((source) => diagnoseIn(source, source.explain(phrase.key), phrase) ?? []);
    const nearest = found.sort((a, b) => CAUSES.indexOf(b.cause) - CAUSES.indexOf(a.cause))[0];
    if (nearest) return nearest;
    const soundMatch = sounds
      ?.match(tokens)
      .find(({ start, end, label }) => end - start === tokens.length && label === phrase.label);
    if (soundMatch)
      return { cause: 'no name in this language', detail: 'it sounds like its name in en', ids: soundMatch.ids };
    return { cause: 'not in Wikidata', detail: '', ids: [] };
  }

  try {
    return phrases.map((phrase) => ({ ...phrase, ...diagnose(phrase) }));
  } finally {
    sounds?.close?.();
    if (typeof sources !== 'string') for (const source of sources) source.close();
  }
}
