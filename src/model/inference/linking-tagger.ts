import type { Gazetteer } from '../../gazetteer/store/gazetteer.js';
import { type Linked, linkEntities } from '../../linking/entities.js';
import { offsetsOf } from '../../platform/collections.js';
import type { Entity, ScoredSpan, Tagger, TagOptions } from './tagger.js';

/** What users tag with: a model that reads a gazetteer, whose entities then get their items from it. */
export interface LinkingTagger {
  tagTexts(texts: readonly string[], options?: Pick<TagOptions, 'matchText' | 'pause'>): Promise<Linked<Entity>[][]>;
  tagTokens(sentences: readonly (readonly string[])[]): Promise<Linked<ScoredSpan>[][]>;
}

export function linkingTagger(tagger: Tagger, gazetteer: Gazetteer | undefined): LinkingTagger {
  async function linkTokens(tokens: readonly string[], spans: ScoredSpan[]): Promise<Linked<ScoredSpan>[]> {
    const starts = offsetsOf([...tokens, ''].map(({ length }) => length + 1));
    const placed = spans.map((span) => ({ ...span, start: starts[span.start]!, end: starts[span.end]! - 1 }));
    const linked = await linkEntities(gazetteer, tokens.join(' '), placed);
    return linked.map(({ ids, item }, index) => ({ ...spans[index]!, ids, item }));
  }
  return {
    async tagTexts(texts, options = {}) {
      const found = await tagger.tagTexts(texts, {
        match: gazetteer?.match,
        matchText: gazetteer?.matchText,
        ...options,
      });
      const linked: Linked<Entity>[][] = [];
      for (const [index, entities] of found.entries())
        linked.push(await linkEntities(gazetteer, texts[index]!, entities, options.pause));
      return linked;
    },
    async tagTokens(sentences) {
      const found = await tagger.tagTokens(sentences, { match: gazetteer?.match });
      return Promise.all(found.map((spans, index) => linkTokens(sentences[index]!, spans)));
    },
  };
}
