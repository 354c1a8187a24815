import process from 'node:process';
import { fastify } from 'fastify';

const app = fastify().post('/match', (request) => request.body);
process.stdout.write(`${JSON.stringify({ url: await app.listen({ host: '127.0.0.1', port: 0 }) })}\n`);
