// Fits the linker's weights to documents whose mentions have known items.
import type { Gazetteer } from '../gazetteer/store/gazetteer.js';
import { minimise, type NewtonSystem } from '../gazetteer/selection/logistic.js';
import { sum } from '../platform/collections.js';
import { qid } from '../wikidata/item.js';
import { chancesOf, Linker } from './linker.js';
import type { Mention } from './mentions.js';

/** A short form's features depend on the chances of the longer name's items, and so on the weights. */
const ROUNDS = 3;

export interface LinkedExample {
  text: string;
  mentions: (Mention & { id: string | null })[];
  weight: number;
}

interface Example {
  choices: number[][];
  /** For each choice, the share of the name's mentions that have it. */
  outcomes: number[];
  weight: number;
}

function examplesIn({ text, mentions, weight }: LinkedExample, linker: Linker): Example[] {
  return [...linker.weigh(text, mentions)].map(({ choices, members }) => ({
    choices: choices.map(({ features }) => features),
    outcomes: choices.map(
      ({ item }) => members.filter((member) => mentions[member]!.id === qid(item.id)).length / members.length,
    ),
    // A name that is repeated is less evidence than as many different ones.
    weight: weight * Math.sqrt(members.length),
  }));
}

function addExample({ choices, outcomes, weight }: Example, weights: readonly number[], system: NewtonSystem): void {
  const chances = chancesOf(weights, choices);
  choices.forEach((features, index) =>
    system.add(features, weight * chances[index]!, weight * (outcomes[index]! - chances[index]!)),
  );
  const expected = weights.map((_, feature) =>
    sum(choices.map((features, index) => chances[index]! * features[feature]!)),
  );
  system.add(expected, -weight, 0);
}

/** Each weight is pulled towards its value in `start`, with its own strength. */
export function fitLinker(
  documents: readonly LinkedExample[],
  gazetteer: Gazetteer,
  start: readonly number[],
  strengths: readonly number[],
): number[] {
  let fitted = [...start];
  for (let round = 0; round < ROUNDS; round++) {
    const linker = new Linker(gazetteer, fitted);
    const examples = documents.flatMap((document) => examplesIn(document, linker));
    fitted = minimise(start, strengths, (weights, system) => {
      for (const example of examples) addExample(example, weights, system);
    });
  }
  return fitted;
}
