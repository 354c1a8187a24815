import { createReadStream, existsSync } from 'node:fs';
import { readFile } from 'node:fs/promises';
import { extname, join } from 'node:path';
import type { FastifyInstance, FastifyReply } from 'fastify';
import { FILE_LINK, type Html, html, table, warningsOf } from '../../report/html.js';
import { dateOf, page } from '../../report/page.js';
import { REPORT_PAGE } from '../../report/stored-report.js';
import { HttpError } from '../http-error.js';
import type { LanguageRegistry } from '../registry.js';
import { corporaOf, findReport, type Report, reportsOf, standingOf, titleOf } from './reports.js';
import { tryPage, tryScript } from './try-page.js';

const TYPES: Record<string, string> = { '.html': 'text/html', '.json': 'application/json', '.csv': 'text/csv' };

function send(reply: FastifyReply, name: string, content: unknown): FastifyReply {
  const policy = `default-src 'none'; style-src 'unsafe-inline'; img-src data:; connect-src 'self'; script-src '${tryScript().hash}'`;
  return reply
    .type(`${TYPES[extname(name)]}; charset=utf-8`)
    .headers({ 'content-security-policy': policy, 'x-content-type-options': 'nosniff' })
    .send(content);
}

/** A language's own report may lie under its code's name and yet not be the newest that covers it. */
const addressOf = ({ name }: Report, reports: readonly Report[]): string | undefined =>
  findReport(reports, name)?.name === name ? `reports/${encodeURIComponent(name)}` : undefined;

function listPage(registry: LanguageRegistry): Html {
  const reports = reportsOf(registry);
  const rows = reports.flatMap((report) => {
    const address = addressOf(report, reports);
    if (!address) return [];
    const others = report.files.filter((file) => file !== REPORT_PAGE);
    return [
      [
        html`<a href="${address}">${titleOf(report)}</a><small>${others.map((file) => html`<a href="${address}/${file}">${file}</a> `)}</small>`,
        dateOf(report.time),
        corporaOf(report),
        standingOf(report, registry).every(({ isServed }) => isServed) ? 'yes' : 'no',
      ],
    ];
  });
  return page('Reports', [
    html`<nav><a href="./">Find entities</a></nav>`,
    warningsOf(registry.problems()),
    rows.length > 0
      ? table(['Report', 'Date', 'Corpus', 'Version served'], rows, 4)
      : html`<p>None yet. Run <code>wikigain report</code>.</p>`,
  ]);
}

/** What only the server knows. Links are relative, to work behind a proxy: `root` leads to the server's top. */
function bannerOf(report: Report, reports: readonly Report[], registry: LanguageRegistry, root: string): Html {
  const related = reports.flatMap((other) => {
    const address = addressOf(other, reports);
    const isRelated = other.subjects.some(({ lang }) => report.subjects.some((subject) => subject.lang === lang));
    return other !== report && isRelated && address ? html`<a href="${root}${address}">${titleOf(other)}</a>` : [];
  });
  return html`<header><nav aria-label="Pages"><a href="${root}">Find entities</a><a href="${root}reports">All reports</a>${related}</nav>
    ${warningsOf(registry.problems())}
    ${standingOf(report, registry).map(({ isServed, text }) => html`<p class="${isServed ? 'notice' : 'warning'}">${text}</p>`)}</header>`;
}

export function addPageRoutes(app: FastifyInstance, registry: LanguageRegistry): void {
  app.get('/', { schema: { summary: 'A page that finds the entities of a document' } }, (_, reply) =>
    send(reply, REPORT_PAGE, tryPage(registry.all(), registry.problems()).markup),
  );
  app.get('/reports', { schema: { summary: 'A page that lists the reports' } }, (_, reply) =>
    send(reply, REPORT_PAGE, listPage(registry).markup),
  );
  const summary = "The newest report that covers a language, or with build-<lang> its build's";
  for (const route of ['/reports/:name', '/reports/:name/:file'])
    app.get<{ Params: { name: string; file?: string } }>(route, { schema: { summary } }, async ({ params }, reply) => {
      const file = params.file || REPORT_PAGE;
      const reports = reportsOf(registry);
      const report = findReport(reports, params.name);
      const path = report?.files.includes(file) && join(report.folder, file);
      if (!report || !path || !existsSync(path))
        throw new HttpError(404, 'there is no such report; GET /reports lists them');
      if (file !== REPORT_PAGE) return send(reply, file, createReadStream(path));
      const isInFolder = params.file !== undefined;
      const banner = bannerOf(report, reports, registry, isInFolder ? '../../' : '../').markup;
      const folder = isInFolder ? '' : `${encodeURIComponent(params.name)}/`;
      const stored = (await readFile(path, 'utf8')).replaceAll(FILE_LINK, FILE_LINK + folder);
      return send(
        reply,
        file,
        stored.replace('<body>', (opening) => opening + banner),
      );
    });
}
