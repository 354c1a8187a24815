import { findArtifact } from '../platform/artifacts.js';
import { Extract } from '../wikidata/extract-file.js';
import { qid } from '../wikidata/item.js';
import type { Naming } from '../wikidata/naming.js';
import { withCurrentGazetteer } from './edits/apply-edits.js';
import { pathBetween } from './classes/class-graph.js';
import { RULES } from './selection/denoise.js';
import type { Condition } from './store/entries.js';
import { scoreName, usableNamings, type ScoredLabel } from './selection/score-name.js';
import { type FittedParameters, mappingOf } from './selection/fit-parameters.js';
import { readParameters } from './selection/parameters-file.js';
import type { Mapping } from './classes/mapping.js';
import type { Match } from './match/matcher.js';
import { describeCriterion } from './classes/meanings.js';
import { NO_LABEL } from './classes/overrides.js';
import { type Gazetteer, requireGazetteer } from './store/gazetteer.js';
import { isClass, partsOf, type Role, type Type } from './classes/types.js';
import type { Usage } from './selection/usage.js';
import { requireKey } from './edits/user-names.js';
import { type Contribution, contributions } from './selection/weights.js';

/** The label that one item's classes give it. */
export interface ItemExplanation {
  id: string;
  name: string;
  source: 'label' | 'alias' | 'English label' | 'English alias';
  /** Its likeliest label, and the chance of that. */
  label: string;
  chance: number;
  /** From its own class up to the one that does most to give it the label. Empty if it has no class. */
  role?: Role;
  path: { id: string; name?: string | undefined }[];
  /** The de-noising rule that leaves it out, or that changed its name. */
  rule?: string | undefined;
  overridden: boolean;
  description?: string | undefined;
  /** The criterion that gave it a narrow label. */
  evidence?: string | undefined;
}

export interface LabelExplanation {
  label: string;
  kept: boolean;
  /** What kept it or dropped it. */
  rule: string;
  chance?: number;
  /** The features that moved the estimate most, each with what it added to the log-odds. */
  features?: Contribution[] | undefined;
  conditions?: Condition[] | undefined;
  ids: string[];
}

export interface Explanation {
  name: string;
  key: string;
  kept: boolean;
  /** Why it is not listed, if no label was scored. */
  reason?: string | undefined;
  items: ItemExplanation[];
  /** How the training text uses it. */
  uses?: Usage | undefined;
  labels: LabelExplanation[];
  /** What the whole name matches, in any way. */
  matches: Omit<Match, 'start' | 'end'>[];
}

const FEATURES_SHOWN = 5;
export const EXTRACT_GONE = 'the extract of Wikidata that it was built from is gone';
const NO_EVIDENCE = "its build did not list it, and a track's or a bundle's gazetteer does not keep the reasons";
const KEPT_BY: Record<ScoredLabel['by'], string> = {
  class: 'mapped class',
  corpus: 'training mention',
  override: 'override',
};
const rounded = (chance: number): number => Number(chance.toFixed(3));
const sourceOf = ({ isLabel, isBorrowed }: Naming): ItemExplanation['source'] =>
  `${isBorrowed ? 'English ' : ''}${isLabel ? 'label' : 'alias'}`;

/** The item's type that best supports the label, and the ancestor that it inherits the label from. */
function mainTypeFor(naming: Naming, label: string, mapping: Mapping): [Type, Type] | undefined {
  const { override, noise } = mapping.kindOf(naming.types);
  const types = naming.types.split(' ').filter(Boolean);
  if (override) return [types.find((type) => mapping.kindOf(type).override?.type === override.type)!, override.type];
  const index = mapping.config.labels.indexOf(label);
  const score = (type: Type): number => Number(isClass(type)) + (mapping.kindOf(type).chances[index] ?? 0);
  const [itemType] = types.sort((a, b) => score(b) - score(a));
  if (!itemType) return undefined;
  return [itemType, noise ? mapping.noiseAbove(itemType)!.type : mapping.mainReason(itemType, label)];
}

function explainItem(naming: Naming, mapping: Mapping, extract: Extract, isUsable: boolean): ItemExplanation {
  const { chances, override, noise, scopeMatch } = mapping.kindOfItem(naming);
  const chance = override ? 1 : rounded(Math.max(...chances));
  const label =
    override?.label ?? (chance > 0 ? mapping.config.labels[chances.indexOf(Math.max(...chances))]! : NO_LABEL);
  const reason = mainTypeFor(naming, label, mapping);
  const path = reason ? pathBetween(mapping.config.ancestry, ...reason).map((type) => partsOf(type)[1]) : [];
  return {
    id: qid(naming.item),
    name: naming.text,
    source: sourceOf(naming),
    label,
    chance,
    ...(reason && { role: partsOf(reason[0])[0] }),
    path: path.map((id) => ({ id: qid(id), name: extract.className(id) })),
    rule: noise || (!isUsable ? RULES.script : naming.wasQualified ? RULES.qualifier : undefined),
    overridden: override !== undefined,
    description: naming.description || undefined,
    evidence:
      scopeMatch?.label === label ? describeCriterion(scopeMatch.criterion, (id) => extract.className(id)) : undefined,
  };
}

export type BuildExplanation = Pick<Explanation, 'items' | 'uses' | 'labels' | 'reason'>;

/** Explains what a build decided about any name, before the user's edits. */
export interface Explainer {
  explain(key: string): BuildExplanation;
  close(): void;
}

/** Undefined if the extract is gone. */
export function openExplainer(home: string, parameters: FittedParameters): Explainer | undefined {
  const source = findArtifact(home, 'extract', parameters.extract);
  if (!source) return undefined;
  const extract = new Extract(source.path);
  const mapping = mappingOf(parameters, extract);
  function explain(key: string): BuildExplanation {
    const all = extract.namingsOf(key);
    const usable = usableNamings(all, parameters);
    const items = all.map((naming) => explainItem(naming, mapping, extract, usable.includes(naming)));
    const scoredLabels = usable.length === 0 && all.length > 0 ? [] : scoreName(key, usable, mapping, parameters);
    const labels = scoredLabels.map(({ label, rule, by, chance, namings, features, conditions }) => ({
      label,
      kept: !rule,
      rule: rule ?? KEPT_BY[by],
      chance: rounded(chance),
      features: features && contributions(parameters.weights, features).slice(0, FEATURES_SHOWN),
      conditions: conditions?.length ? conditions : undefined,
      ids: namings.map(({ item }) => qid(item)),
    }));
    const rule = items.find(({ rule }) => rule && rule !== RULES.qualifier)?.rule;
    const reason = all.length === 0 ? 'no item has this name' : (rule ?? "no item's class is mapped to a label");
    return { items, uses: parameters.names.get(key), labels, reason };
  }
  return { explain, close: () => extract.close() };
}

function explainBuild(home: string, key: string, parameters: FittedParameters): BuildExplanation {
  const explainer = openExplainer(home, parameters);
  try {
    return explainer?.explain(key) ?? { items: [], uses: parameters.names.get(key), labels: [], reason: EXTRACT_GONE };
  } finally {
    explainer?.close();
  }
}

/** Why a name is in a gazetteer, or is not. `path` is its folder, and `home` has the extract that it was built from. */
export function explainIn(
  gazetteer: Gazetteer,
  { home, path }: { home: string; path: string },
  name: string,
): Explanation {
  const parameters = readParameters(path);
  const key = gazetteer.keyOf(name);
  const built: BuildExplanation = parameters
    ? explainBuild(home, key, parameters)
    : { items: [], labels: [], reason: gazetteer.items ? NO_EVIDENCE : 'no imported list has this name' };
  const labels = new Map(built.labels.map((label) => [label.label, label]));
  const entries = gazetteer.entriesOf(key);
  for (const { label, items } of gazetteer.editsOf(key)?.before ?? [])
    if (!gazetteer.has(key, label)) labels.set(label, { label, kept: false, rule: 'blocked', ids: items.map(qid) });
  for (const { label, how, items } of entries) {
    if (how === 'added' || !labels.has(label))
      labels.set(label, { label, kept: true, rule: how === 'added' ? 'added' : 'listed', ids: items.map(qid) });
  }
  const matches = gazetteer.matchName(name).map(({ label, ids, how }) => ({ label, ids, how }));
  const reason = labels.size > 0 ? undefined : built.reason;
  return { name, key, kept: entries.length > 0, ...built, reason, labels: [...labels.values()], matches };
}

export async function explainName(home: string, lang: string, name: string): Promise<Explanation> {
  requireKey(name);
  const { path } = requireGazetteer(home, lang);
  return withCurrentGazetteer(home, lang, (gazetteer) => explainIn(gazetteer, { home, path }, name));
}
