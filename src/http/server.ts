import { once } from 'node:events';
import swagger from '@fastify/swagger';
import { type FastifyBaseLogger, type FastifyError, type FastifyInstance, fastify, LogController } from 'fastify';
import { jsonSchemaTransform } from 'fastify-type-provider-zod';
import type { Logger } from 'pino';
import { codeOf, InputError, messageOf } from '../platform/errors.js';
import { aboutPackage } from '../platform/home.js';
import { formatJson } from '../platform/json-records.js';
import { guardAccess } from './access.js';
import { trackConnections } from './connections.js';
import { addMetrics } from './metrics.js';
import { addPageRoutes } from './pages/routes.js';
import { httpErrorOf } from './http-error.js';
import { type HttpSettings, LIMITS, DEFAULT_PORT } from './settings.js';
import type { LanguageRegistry } from './registry.js';
import { addTextRoutes } from './text-routes.js';

const REQUEST_LIMIT_MS = 60_000;

async function createServer(
  registry: LanguageRegistry,
  host: string,
  log: FastifyBaseLogger,
): Promise<FastifyInstance> {
  const app: FastifyInstance = fastify({
    loggerInstance: log,
    // Requests are counted in the metrics. A logger and two lines for each would cost more than a match.
    logController: new LogController({ disableRequestLogging: true }),
    childLoggerFactory: (logger) => logger,
    bodyLimit: LIMITS.bodyBytes,
    requestTimeout: REQUEST_LIMIT_MS,
    return503OnClosing: false,
  });
  guardAccess(app, host, process.env.WIKIGAIN_TOKEN?.trim());
  app.removeContentTypeParser('text/plain');
  // The routes parse and check their own bodies, since a long one is left to another process. Schemas only document.
  app.addContentTypeParser('application/json', { parseAs: 'buffer' }, (_, bytes, done) => done(null, bytes));
  app.setValidatorCompiler(() => () => true);
  app.setSerializerCompiler(() => formatJson);
  app.setErrorHandler((error: FastifyError, request, reply) => {
    const httpError = httpErrorOf(error);
    if (!httpError && !(isClosing && request.socket.destroyed))
      log.error({ route: request.routeOptions.url, error: error.stack }, 'request failed');
    return reply
      .code(httpError?.statusCode ?? 500)
      .send({ error: httpError?.message ?? 'the server failed; its log says why' });
  });
  app.setNotFoundHandler((_, reply) =>
    reply.code(404).send({ error: 'there is no such route; GET /openapi.json lists them' }),
  );

  // A connection that stayed open after its last answer would hold the shutdown up.
  let isClosing = false;
  const closeUnused = trackConnections(app.server, REQUEST_LIMIT_MS);
  app.addHook('preClose', (done) => {
    isClosing = true;
    closeUnused();
    done();
  });
  app.addHook('onSend', (_, reply, payload, done) => {
    if (isClosing) void reply.header('connection', 'close');
    done(null, payload);
  });
  app.addHook('onResponse', (_, __, done) => {
    // A long answer may have begun before the shutdown did.
    if (isClosing) app.server.closeIdleConnections();
    done();
  });

  const { version } = aboutPackage();
  await app.register(swagger, {
    openapi: {
      openapi: '3.1.0',
      info: { title: 'wikigain', version, description: `A request's body may have ${LIMITS.bodyBytes} bytes.` },
      components: { securitySchemes: { token: { type: 'http', scheme: 'bearer' } } },
      security: [{ token: [] }, {}],
    },
    transform: jsonSchemaTransform,
  });
  addTextRoutes(app, registry, addMetrics(app, registry));
  addPageRoutes(app, registry);
  app.get('/health', { schema: { summary: 'Whether the server is up. It needs no token', security: [] } }, () => ({
    status: 'ok',
  }));
  app.get('/openapi.json', { schema: { summary: 'This description' } }, () => app.swagger());
  return app;
}

async function listen(app: FastifyInstance, { host, port }: HttpSettings): Promise<string> {
  try {
    return await app.listen({ host, port: port ?? DEFAULT_PORT });
  } catch (error) {
    if (port === undefined && codeOf(error) === 'EADDRINUSE') return listen(app, { host, port: 0 });
    throw new InputError({
      cause: `HTTP cannot be served (${messageOf(error)})`,
      fix: 'choose another --http-port or --host',
    });
  }
}

/**
 * Answers HTTP for as long as `work` takes, and then closes the registry. Requests that are under way when it ends, or
 * at `signal`, are finished. It listens once the registry is ready.
 */
export async function withHttpServer(
  registry: LanguageRegistry,
  { log, signal, ...settings }: HttpSettings & { log: Logger; signal: AbortSignal },
  work: (url: string) => Promise<void>,
): Promise<void> {
  let app: FastifyInstance | undefined;
  let closed: Promise<void> | undefined;
  const close = (): Promise<void> | undefined => (closed ??= app?.close());
  try {
    app = await createServer(registry, settings.host, log);
    await app.ready();
    if (!signal.aborted) await Promise.race([registry.ready(), once(signal, 'abort')]);
    if (signal.aborted) return;
    const url = await listen(app, settings);
    signal.addEventListener('abort', () => void close());
    await work(url);
  } finally {
    await close();
    registry.close();
  }
}
