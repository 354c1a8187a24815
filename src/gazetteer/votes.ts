import { getOrCreate, sum } from '../platform/collections.js';
import type { Naming } from '../wikidata/naming.js';
import { Mapping, type MappingBasis, type Shares, type Votes } from './mapping.js';
import type { Type } from './types.js';
import type { Usage } from './usage.js';

/** Wikipedia-derived corpora leave many true entities unlabelled, so an unlabelled use says less than a mention. */
const UNLABELLED_VOTE = 0.5;
const ROUNDS = 3;

/** A name that is both in Wikidata and in the training text. */
export interface Evidence {
  key: string;
  usage: Usage;
  namings: Naming[];
}

/** Each name has one vote, however often it occurs. It is split among its items by how well each explains it. */
export function countVotes(mapping: Mapping, evidence: readonly Evidence[]): Votes {
  const { labels } = mapping.basis;
  const votes = new Map<Type, Shares>();
  for (const { usage, namings } of evidence) {
    const uses = [...labels.map((label) => usage.mentions[label] ?? 0), usage.unlabelled];
    const kinds = namings.map(({ types }) => mapping.kindOf(types)).filter(({ types }) => types.length > 0);
    uses.forEach((count, place) => {
      if (count === 0) return;
      const vote = (count / sum(uses)) * (place === labels.length ? UNLABELLED_VOTE : 1);
      const claims = kinds.map(({ chances }) => (chances[place] ?? 1 - sum(chances)) + 0.01);
      const whole = sum(claims);
      kinds.forEach(({ types }, index) => {
        for (const type of types)
          getOrCreate(votes, type, () => uses.map(() => 0))[place]! += (vote * claims[index]!) / whole;
      });
    });
  }
  return votes;
}

/** Expectation-maximisation: each round's mapping decides the next round's split of the votes. */
export function learnVotes(basis: MappingBasis, evidence: readonly Evidence[]): Votes {
  let votes: Votes = new Map();
  for (let round = 0; round < ROUNDS; round++) votes = countVotes(new Mapping(basis, votes), evidence);
  return votes;
}
