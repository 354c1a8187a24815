import type { FastifyInstance } from 'fastify';
import { z } from 'zod';
import type { Metrics } from './metrics.js';
import type { LanguageRegistry } from './registry.js';
import { BODY_SCHEMAS, RESPONSE_SCHEMAS } from './text-body.js';
import { TextHandler, type TextRequest } from './text-handler.js';

const language = z.object({
  lang: z.string(),
  version: z.string().nullable().describe("The gazetteer's"),
  entries: z.int(),
  labels: z.array(z.string()),
  model: z.string().nullable(),
});

export function addTextRoutes(app: FastifyInstance, registry: LanguageRegistry, metrics: Metrics): void {
  const handler = new TextHandler(registry, metrics, app.log);
  app.addHook('onClose', () => handler.close());
  for (const [route, summary] of [
    ['/match', "Finds the gazetteer's names"],
    ['/tag', 'Finds entities with the model'],
    ['/link', 'Gives a Wikidata item to each span that another tagger found'],
    ['/explain', 'Tells why the gazetteer has a name or lacks it, as "gazetteer explain" does'],
  ] as const) {
    const schema = { summary, body: BODY_SCHEMAS[route], response: RESPONSE_SCHEMAS[route] };
    app.post(route, { schema }, (request: TextRequest, reply) => handler.answer(route, request, reply));
  }
  app.get(
    '/languages',
    { schema: { summary: 'What is served', response: { 200: z.object({ languages: z.array(language) }) } } },
    () => ({
      languages: registry.all().map(({ lang, labels, gazetteer, model }) => ({
        lang,
        version: gazetteer?.source.id ?? null,
        entries: gazetteer?.store.entries ?? 0,
        labels,
        model: model?.id ?? null,
      })),
    }),
  );
}
