import { wikipediaOf } from '../../text/languages.js';
import { normalForm } from '../../text/normal-form.js';
import type { DumpEntity, Item } from '../item.js';
import { namerFor } from '../naming.js';
import type { CrawlState } from './crawl-state.js';
import type { Follower } from './feed.js';
import { itemFrom } from './items.js';
import type { Source } from './source.js';

/** Takes the changes to the items that a crawl has, and the new items that it would have fetched. */
export function crawlFollower({ lang, codes }: Source, state: CrawlState): Follower {
  const namingsOf = namerFor(lang);
  let phrases: Set<string> | undefined;

  function isWanted(item: Item, entity: DumpEntity): boolean {
    const hasArticle = wikipediaOf(lang).site in (entity.sitelinks ?? {});
    phrases ??= new Set(state.allPhrases().map(normalForm));
    return (
      item.instanceOf.some((id) => state.expands({ role: 'instances', id }, hasArticle)) ||
      item.subclassOf.some((id) => state.expands({ role: 'subclasses', id }, hasArticle)) ||
      namingsOf(item).some(({ key }) => phrases!.has(key))
    );
  }

  return {
    database: state.index,
    codes,
    get cursor() {
      return state.about.oldest;
    },
    apply(entities) {
      const items = new Map<number, Item | null>();
      for (const [id, entity] of entities) {
        const item = itemFrom(id, entity, codes);
        if (state.hasMet(id) || (item && isWanted(item, entity!))) items.set(id, item);
      }
      state.replaceItems(items);
    },
    moveCursor: (time) => state.markFresh(time),
  };
}
