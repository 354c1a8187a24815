import { mentionsOf, type Sentence } from '../corpus/sentence.js';
import { sum, tally } from '../platform/collections.js';
import { scriptOf } from '../text/scripts.js';
import type { Name } from '../wikidata/extract.js';
import type { Usage } from './usage.js';

/** A script counts as the corpus's when this share of its mentions are in it. */
const SCRIPT_SHARE = 0.005;
/** With fewer uses than this, the rule would clean the training text alone, and the model would over-trust matches. */
const ORDINARY_USES = 3;
const ORDINARY_SHARE = 0.9;

export const NOISE_CLASS_RULE = 'noise class';

/** Names the first rule that drops a name, if any does. */
export type Denoiser = (name: Name) => string | undefined;

function scriptsOf(sentences: readonly Sentence[]): Set<string | undefined> {
  const counts = new Map<string | undefined, number>();
  for (const { key } of sentences.flatMap(mentionsOf)) tally(counts, scriptOf(key));
  const least = SCRIPT_SHARE * sum(counts.values());
  return new Set([...counts].flatMap(([script, count]) => (count >= least ? [script] : [])));
}

function isOrdinary(usage: Usage | undefined): boolean {
  if (!usage || usage.unlabelled < ORDINARY_USES) return false;
  return usage.unlabelled >= ORDINARY_SHARE * (usage.unlabelled + sum(usage.mentions.values()));
}

export function denoiserFor(sentences: readonly Sentence[], usages: ReadonlyMap<string, Usage>): Denoiser {
  const scripts = scriptsOf(sentences);
  const rules: [string, (key: string) => boolean][] = [
    ['no letters', (key) => !/\p{L}/u.test(key)],
    ['one character', (key) => /^.$/su.test(key)],
    ['wrong script', (key) => scripts.size > 0 && !scripts.has(scriptOf(key))],
    ['ordinary word', (key) => isOrdinary(usages.get(key))],
  ];
  return ({ key }) => rules.find(([, drops]) => drops(key))?.[0];
}
