import { once } from 'node:events';
import { createServer } from 'node:http';
import { json } from 'node:stream/consumers';
import { onTestFinished } from 'vitest';

/** A server on loopback, for one test. `respond` gives `{status, headers, body}`, or nothing to leave a request hanging. */
export async function serve(respond) {
  const requests = [];
  const server = createServer(async (incoming, response) => {
    const { method, url: path, headers } = incoming;
    const request = { method, path, headers, body: method === 'POST' ? await json(incoming) : undefined };
    requests.push(request);
    const reply = respond(request);
    if (!reply) return;
    response.writeHead(reply.status ?? 200, reply.headers);
    response.end(typeof reply.body === 'string' ? reply.body : JSON.stringify(reply.body));
  });
  await once(server.listen(0, '127.0.0.1'), 'listening');
  const close = () => server.close().closeAllConnections();
  onTestFinished(close);
  return { url: `http://127.0.0.1:${server.address().port}`, requests, close };
}

const CODES = ['en', 'de', 'es', 'ko', 'tr', 'bn', 'ru', 'zh-Hans', 'zh-Hant'];

/** LibreTranslate's API. A test may replace `translate`, or set `interrupt` to give another reply to a POST. */
export async function libreTranslate(translate) {
  const service = { translate, interrupt: () => undefined, texts: [] };
  const server = await serve(({ method, path, body }) => {
    if (method === 'GET' && path === '/languages') {
      return { body: CODES.map((code) => ({ code, name: code, targets: CODES })) };
    }
    if (method !== 'POST' || path !== '/translate') return { status: 404, body: '<!doctype html><h1>Not Found</h1>' };
    const interruption = service.interrupt();
    if (interruption) return interruption;
    service.texts.push(...body.q);
    return { body: { translatedText: body.q.map((text) => service.translate(text)) } };
  });
  return Object.assign(service, server, { settings: { engine: 'libretranslate', url: server.url } });
}

/** OpenAI's chat completions. `reply` turns the texts of the user's message into the content of the answer. */
export async function chatService(reply) {
  const server = await serve(({ method, path, body }) => {
    if (method !== 'POST' || path !== '/v1/chat/completions')
      return { status: 404, body: { error: { message: path } } };
    const message = { role: 'assistant', content: reply(JSON.parse(body.messages.at(-1).content)), refusal: null };
    const choices = [{ index: 0, message, finish_reason: 'stop' }];
    return { body: { id: 'chatcmpl-1', object: 'chat.completion', created: 0, model: body.model, choices } };
  });
  return { ...server, settings: { engine: 'openai', url: `${server.url}/v1/`, model: 'a-model' } };
}
