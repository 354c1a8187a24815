import { explainIn } from '../../gazetteer/explain.js';
import { type Match, withTexts } from '../../gazetteer/match/matcher.js';
import { type Gazetteer, loadGazetteer } from '../../gazetteer/store/gazetteer.js';
import { linkingTagger } from '../../model/inference/linking-tagger.js';
import { ModelCache, type ModelSource } from '../../model/inference/model-cache.js';
import { getOrCreate } from '../../platform/collections.js';
import { RefCounted } from '../../platform/ref-counted.js';
import type { GazetteerSource } from '../registry.js';
import { type Body, linkedResultsOf, resultsOf, type TextRoute, textsOf } from '../text-body.js';
import type { Assignment } from './messages.js';
import type { Pause } from './time-slices.js';

interface Answer {
  response: object;
  fault?: string | undefined;
}

async function matchAll(gazetteer: Gazetteer, texts: readonly string[], pause: Pause): Promise<Map<string, Match[]>> {
  const found = new Map<string, Match[]>();
  for (const text of new Set(texts)) found.set(text, await gazetteer.matchTextSliced(text, pause));
  return found;
}

async function matchedResultsOf(body: Body, gazetteer: Gazetteer, pause: Pause): Promise<object> {
  const texts = textsOf(body);
  const found = await matchAll(gazetteer, texts, pause);
  const matches = texts.map((text) => withTexts(text, found.get(text)!));
  return resultsOf(body, 'matches', matches);
}

/** Answers long requests in slices. Each is answered from one version, whatever is published meanwhile. */
export class Answerer {
  private readonly gazetteers = new Map<string, { stamp: string; store: RefCounted<Gazetteer> }>();
  private readonly models = new Map<string, ModelCache>();

  openStamps(): string[] {
    return [...this.gazetteers.values()].map(({ stamp }) => stamp);
  }

  async answer(route: TextRoute, body: Body, { lang, warning, ...source }: Assignment, pause: Pause): Promise<Answer> {
    const { response, fault } = await ('model' in source
      ? this.tag(body, lang, source.model, pause)
      : this.ask(route, body, lang, source.gazetteer, pause));
    return { response: { lang, warning, ...response }, fault };
  }

  private ask(route: TextRoute, body: Body, lang: string, source: GazetteerSource, pause: Pause): Promise<Answer> {
    return this.open(lang, source).use(async (gazetteer) => {
      const results =
        route === '/explain'
          ? explainIn(gazetteer, source, body.text!)
          : await (route === '/link' ? linkedResultsOf : matchedResultsOf)(body, gazetteer, pause);
      return { response: { version: source.id, ...results } };
    });
  }

  private open(lang: string, source: GazetteerSource): RefCounted<Gazetteer> {
    const { path, edits, stamp } = source;
    const old = this.gazetteers.get(lang);
    if (old?.stamp !== stamp) {
      this.gazetteers.set(lang, { stamp, store: new RefCounted(loadGazetteer(path, { edits })) });
      old?.store.release();
    }
    return this.gazetteers.get(lang)!.store;
  }

  private async tag(body: Body, lang: string, source: ModelSource, pause: Pause): Promise<Answer> {
    const texts = textsOf(body);
    const cache = getOrCreate(this.models, lang, () => new ModelCache());
    const { version, model, entities, fault } = await cache.use(source, async (tagger, gazetteer) => {
      // The names that keep sentences whole are found first, as the tagger would find them without a pause.
      const names = gazetteer && (await matchAll(gazetteer, texts, pause));
      const matchText = names && ((text: string): Match[] => names.get(text)!);
      return { entities: await linkingTagger(tagger, gazetteer).tagTexts(texts, { matchText, pause }) };
    });
    return { response: { version, model, ...resultsOf(body, 'entities', entities) }, fault };
  }
}
