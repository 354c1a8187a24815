import type { GivenSpan } from '../corpus/span-documents.js';
import type { Gazetteer } from '../gazetteer/store/gazetteer.js';
import type { JsonObject } from '../platform/json-records.js';
import { type LinkedItem, linkerOf, type Pause } from './linker.js';
import type { Mention } from './mentions.js';

export type Linked<Entity> = Entity & { item: LinkedItem | null };

/** Gives a tagger's entities their items, and puts their `ids` in the order of their chances. */
export async function linkEntities<Entity extends Mention & { ids: string[] }>(
  gazetteer: Gazetteer | undefined,
  text: string,
  entities: readonly Entity[],
  pause?: Pause,
): Promise<Linked<Entity>[]> {
  if (!gazetteer) return entities.map((entity) => ({ ...entity, item: null }));
  const links = await linkerOf(gazetteer).link(text, entities, pause);
  return entities.map((entity, index) => {
    const { item, ranking } = links[index]!;
    const ids = new Set([...(item ? [item.id] : []), ...ranking].filter((id) => entity.ids.includes(id)));
    return { ...entity, ids: [...new Set([...ids, ...entity.ids])], item };
  });
}

/** Gives another tagger's entities their items, and changes nothing else in them. */
export async function linkSpans(
  gazetteer: Gazetteer,
  text: string,
  spans: readonly GivenSpan[],
  pause?: Pause,
): Promise<Linked<JsonObject>[]> {
  const links = await linkerOf(gazetteer).link(text, spans, pause);
  return spans.map(({ fields }, index) => ({ ...fields, item: links[index]!.item }));
}
