import { getOrCreate, memoized, range, sum } from '../platform/collections.js';
import type { NamedItem } from '../wikidata/extract.js';
import type { Ancestry } from './class-graph.js';
import { type Priors, type Role, ROLES } from './priors.js';
import type { Usage } from './usage.js';

/** A vote counts this much less at each step up P279, so that a leak (towns reach "company") carries almost nothing. */
const DECAY = 0.3;
/** With this many votes, a class's own evidence weighs as much as its ancestors'. */
const EVEN_EVIDENCE = 2;
const PRIOR_VOTES = 10;
/** Wikipedia-derived corpora leave many true entities unlabelled, so an unlabelled use says less than a mention. */
const UNLABELLED_VOTE = 0.5;
const ROUNDS = 3;
/** Noise is inherited only this far, for the same reason as DECAY. */
const NOISE_DISTANCE = 2;

/** A class in one role, such as "instances 5". */
export type Type = `${Role} ${number}`;

/** A number for each label in order, and last for no label. */
type Shares = number[];

export interface Evidence {
  key: string;
  usage: Usage;
  items: NamedItem[];
}

export function partsOf(type: Type): [Role, number] {
  const [role, id] = type.split(' ');
  return [role as Role, Number(id)];
}

/** Which labels the items of each Wikidata class take, learned from how a corpus uses their names. */
export class Mapping {
  private estimate: (type: Type) => Shares;
  private readonly isNoise: (id: number) => boolean;

  constructor(
    readonly labels: readonly string[],
    private readonly priors: Priors,
    private readonly ancestry: Ancestry,
    evidence: readonly Evidence[],
  ) {
    this.isNoise = memoized((id) =>
      ancestry(id)
        .slice(0, NOISE_DISTANCE + 1)
        .flat()
        .some((above) => priors.noise.includes(above)),
    );
    this.estimate = this.estimatorFrom(new Map());
    // A name's vote is split among its items, each round more to those that explain it best: expectation-maximisation.
    for (let round = 0; round < ROUNDS; round++) this.estimate = this.estimatorFrom(this.count(evidence));
  }

  /** Without the noise classes. */
  typesOf({ instanceOf, subclassOf }: NamedItem): Type[] {
    return [instanceOf, subclassOf].flatMap((ids, role) =>
      ids.filter((id) => !this.isNoise(id)).map((id): Type => `${ROLES[role]!} ${id}`),
    );
  }

  /** For each label, the chance that a name of an item with these types is used as such an entity. */
  chances(types: readonly Type[]): Shares {
    const estimates = types.map(this.estimate);
    return range(this.labels.length + 1).map(
      (place) => sum(estimates.map((shares) => shares[place]!)) / (types.length || 1),
    );
  }

  private zeros(): Shares {
    return new Array<number>(this.labels.length + 1).fill(0);
  }

  /** Each name has one vote, however often it occurs. */
  private count(evidence: readonly Evidence[]): Map<Type, Shares> {
    const votes = new Map<Type, Shares>();
    for (const { usage, items } of evidence) {
      const uses = [...this.labels.map((label) => usage.mentions.get(label) ?? 0), usage.unlabelled];
      const candidates = items.map((item) => this.typesOf(item)).filter((types) => types.length > 0);
      const chances = candidates.map((types) => this.chances(types));
      uses.forEach((count, place) => {
        if (count === 0) return;
        const vote = (count / sum(uses)) * (place === this.labels.length ? UNLABELLED_VOTE : 1);
        const claims = chances.map((shares) => shares[place]! + 0.01);
        const whole = sum(claims);
        candidates.forEach((types, index) => {
          for (const type of types)
            getOrCreate(votes, type, () => this.zeros())[place]! += (vote * claims[index]!) / whole;
        });
      });
    }
    return votes;
  }

  private estimatorFrom(direct: ReadonlyMap<Type, Shares>): (type: Type) => Shares {
    const votes = new Map<Type, Shares>();
    const votesOf = (role: Role, id: number): Shares => getOrCreate(votes, `${role} ${id}`, () => this.zeros());
    for (const { role, id, label } of this.priors.classes)
      votesOf(role, id)[this.labels.indexOf(label)]! += PRIOR_VOTES;
    for (const [type, own] of direct) {
      const [role, id] = partsOf(type);
      this.ancestry(id).forEach((level, distance) => {
        for (const above of level)
          own.forEach((vote, place) => (votesOf(role, above)[place]! += vote * DECAY ** distance));
      });
    }

    // From the top down, each level corrects the estimate of the one above it as far as its evidence goes.
    return memoized((type) => {
      const [role, id] = partsOf(type);
      return this.ancestry(id).reduceRight<Shares>(
        (above, level) => {
          const shares = this.zeros();
          let doubt = 1;
          for (const own of level.map((member) => votes.get(`${role} ${member}`) ?? [])) {
            const weight = sum(own) + EVEN_EVIDENCE;
            own.forEach((vote, place) => (shares[place]! += vote / weight));
            doubt *= EVEN_EVIDENCE / weight;
          }
          const whole = sum(shares) + doubt;
          return shares.map((share, place) => (share + doubt * above[place]!) / whole);
        },
        this.zeros().fill(1, -1),
      );
    });
  }
}
