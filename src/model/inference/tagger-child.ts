// The program of a `TaggerProcess`. Each request names its model, which stays open until a request names another.
import type { Linked } from '../../linking/entities.js';
import { outcomeOf } from '../../platform/outcome.js';
import { endWithParent } from './child-process.js';
import { linkingTagger } from './linking-tagger.js';
import { ModelCache, type ModelSource, type UsedModel } from './model-cache.js';
import type { Entity, ScoredSpan } from './tagger.js';

export type TagInput = { texts: readonly string[] } | { sentences: readonly (readonly string[])[] };

export interface TagResponse<Input = { texts: string[] }> extends UsedModel {
  entities: Linked<Input extends { texts: unknown } ? Entity : ScoredSpan>[][];
}

const cache = new ModelCache();

function tag(source: ModelSource, input: TagInput): Promise<TagResponse<TagInput>> {
  return cache.use(source, async (tagger, gazetteer) => {
    const { tagTexts, tagTokens } = linkingTagger(tagger, gazetteer);
    return { entities: await ('texts' in input ? tagTexts(input.texts) : tagTokens(input.sentences)) };
  });
}

endWithParent();
process.on('message', ({ source, input }: { source: ModelSource; input: TagInput }) => {
  void outcomeOf(tag(source, input)).then((outcome) => process.send!(outcome));
});
