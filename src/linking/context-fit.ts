// How well an item's description and classes fit the words around a mention.
import { withoutArticle } from '../gazetteer/items/name-forms.js';
import type { ItemStore, StoredItem } from '../gazetteer/items/store.js';
import { getOrCreate } from '../platform/collections.js';
import { keysIn, stemOf, stemsIn } from '../text/stems.js';
import type { Context } from './mentions.js';

/** A word this far from the mention counts half. */
const HALF_DISTANCE = 5;
/** Only words this near are taken to name the mention's class, as in "the movie Titanic". */
const CLASS_DISTANCE = 8;

const stemsOfItems = new WeakMap<StoredItem, string[]>();

function keepMost<K>(weights: Map<K, number>, key: K, weight: number): void {
  if (weight > (weights.get(key) ?? 0)) weights.set(key, weight);
}

/** Each fit is 0 unless a word is shared, so an item gains nothing by having a description. */
export class ContextFit {
  private readonly nearStems = new Map<string, number>();
  private readonly classes = new Map<number, number>();
  /** A description often repeats the name, which says nothing. */
  private readonly nameStems: string[];

  constructor(
    private readonly context: Context,
    private readonly words: readonly string[],
    private readonly items: ItemStore,
  ) {
    this.nameStems = words.map(stemOf);
    for (const { words: side, isBefore } of context.sides) {
      side.forEach((word, distance) => {
        const nearness = HALF_DISTANCE / (HALF_DISTANCE + distance);
        keepMost(this.nearStems, stemOf(word), nearness);
        if (distance >= CLASS_DISTANCE) return;
        const next = side[distance + 1] ?? '';
        for (const key of [word, word.replace(/s$/, ''), isBefore ? next + word : word + next])
          for (const id of items.commonNounsOf(key)) keepMost(this.classes, id, nearness);
      });
    }
  }

  ofNearWords(item: StoredItem): number {
    return this.ofDescription(item, (stem) => this.nearStems.get(stem) ?? 0);
  }

  ofPassage(item: StoredItem): number {
    return Math.sqrt(this.ofDescription(item, (stem) => Number(this.context.passage.has(stem))));
  }

  hasRegion(item: StoredItem): boolean {
    const { regions } = this.context;
    return regions.length > 0 && this.ofDescription(item, (stem) => Number(regions.includes(stem))) > 0;
  }

  ofClasses({ kind }: StoredItem): number {
    return this.classes.size === 0 ? 0 : Math.max(0, ...kind.classes.map((id) => this.classes.get(id) ?? 0));
  }

  /** Whether the mention is the item's name and a word for its class, as in "Dexter series". */
  describesRest({ name, description, kind }: StoredItem): boolean {
    const head = this.words.slice(0, -1).join('');
    const last = this.words.at(-1)!;
    if (!head.endsWith(keysIn(withoutArticle(name)).join(''))) return false;
    const classes = [last, last.replace(/s$/, '')].flatMap((key) => this.items.commonNounsOf(key));
    return classes.some((id) => kind.classes.includes(id)) || stemsIn(description ?? '').includes(stemOf(last));
  }

  private ofDescription(item: StoredItem, weightOf: (stem: string) => number): number {
    let fit = 0;
    for (const stem of getOrCreate(stemsOfItems, item, () => stemsIn(item.description ?? '')))
      if (weightOf(stem) > 0 && !this.nameStems.includes(stem)) fit += weightOf(stem) * this.items.rarityOf(stem) ** 2;
    return fit;
  }
}
