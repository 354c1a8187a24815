import { sum } from '../../platform/collections.js';
import { count, percent } from '../../text/figures.js';
import { legend, lineChart, type Series } from '../charts.js';
import { mappingTable } from '../gazetteer-sections.js';
import {
  bar,
  type Content,
  fileLink,
  fileName,
  type Html,
  html,
  itemLink,
  matrix,
  table,
  tile,
  worstMarker,
} from '../html.js';
import { markedSentence } from '../marks.js';
import { adviceCell } from './advice-cell.js';
import { CAUSES } from './causes.js';
import type { LanguageReport } from './study.js';

/** The rest of each list is in its CSV file. */
const ROWS_OPEN = 12;
const ROWS_FOLDED = 60;
const IDS_SHOWN = 2;

const SHARES = { tick: (value: number): string => `${Number((100 * value).toFixed(1))}%`, figure: percent };
const compact = new Intl.NumberFormat('en', { notation: 'compact', maximumSignificantDigits: 3 });
const share = (value: number | null): string => (value === null ? '' : percent(value));
const links = (ids: readonly string[]): Content => ids.slice(0, IDS_SHOWN).map((id) => html` ${itemLink(id)}`);

const seriesOf = (all: readonly Record<'coverage' | 'precision', number | null>[]): Series[] =>
  (['coverage', 'precision'] as const).map((name) => ({ name, values: all.map((row) => row[name] ?? undefined) }));

function folded<Row>(rows: readonly Row[], csvFile: string, tableOf: (rows: readonly Row[]) => Html): Html {
  const more = rows.slice(ROWS_OPEN, ROWS_FOLDED);
  return html`${tableOf(rows.slice(0, ROWS_OPEN))}
    ${more.length > 0 && html`<details><summary>${more.length} more</summary>${tableOf(more)}</details>`}
    <p>${fileLink(csvFile)} has all ${count(rows.length)}.</p>`;
}

function byLabel({ labels }: LanguageReport): Html {
  const marked = worstMarker(
    Object.fromEntries(Object.entries(labels).map(([label, { coverage }]) => [label, coverage])),
  );
  const barOf = (value: number | null): Content => value !== null && bar(value, percent(value));
  const rows = Object.entries(labels).map(([label, figures]) => [
    marked(label),
    barOf(figures.coverage),
    barOf(figures.precision),
    count(figures.mentions),
    count(figures.matches),
    count(figures.entries),
  ]);
  return html`<h3>By label</h3>${table(['Label', 'Coverage', 'Precision', 'Mentions', 'Matches', 'Entries'], rows)}`;
}

function overVersions({ versions, labels }: LanguageReport): Html {
  if (versions.length < 2) return html`<h3>Over versions</h3><p>There is one version so far.</p>`;
  const categories = versions.map(({ version }) => version.slice(0, 6));
  const isSkipped = (index: number): boolean => ['held', 'rolled back'].includes(versions[index]!.state);
  const series = seriesOf(versions);
  const size = { name: 'entries', values: versions.map(({ entries }) => entries) };
  const rows = versions.map(({ version, time, state, reasons, entries, coverage, precision }) => [
    html`<code>${version}</code><small>${time?.slice(0, 16).replace('T', ' ')}</small>`,
    html`${state}${reasons.map((reason) => html`<small>${reason}</small>`)}`,
    count(entries),
    percent(coverage),
    percent(precision),
  ]);
  const labelRows = versions.map((version) => [
    html`<code>${version.version.slice(0, 6)}</code>`,
    ...Object.keys(labels).map(
      (label) =>
        html`${share(version.labels[label]?.coverage ?? null)}<small>${share(version.labels[label]?.precision ?? null)}</small>`,
    ),
  ]);
  return html`<h3>Over versions</h3>
    <p>Each is measured on this corpus. A hollow mark is a version that was held back or rolled back. Times are UTC.</p>
    <div class="plots">${lineChart({ ...SHARES, title: 'Coverage and precision', categories, series }, isSkipped)}
    ${lineChart({ title: 'Entries', categories, series: [size], tick: (value) => compact.format(value), figure: count }, isSkipped)}</div>
    ${table(['Version', 'State', 'Entries', 'Coverage', 'Precision'], rows.reverse(), 2)}
    <details><summary>Each label's coverage, with its precision beneath</summary>${matrix('Coverage by version and label', ['Version', ...Object.keys(labels)], labelRows.reverse())}</details>`;
}

function misses({ lang, misses: all, causes }: LanguageReport): Html {
  if (all.length === 0) return html`<h3>Misses</h3><p>Every mention is covered.</p>`;
  const shown = CAUSES.slice(0, causes['not listed'] ? undefined : -1);
  const rows = all.map((miss) => [
    html`<bdi>${miss.name}</bdi><small>${miss.label}</small>`,
    html`${miss.cause}<small>${miss.detail}${links(miss.ids)}</small>`,
    adviceCell(lang, 'add', miss),
    count(miss.count),
  ]);
  return html`<h3>The most frequent misses</h3>
    <div class="stack" role="img" aria-label="The missed mentions by cause">${shown.map((cause, index) => causes[cause] && html`<span class="series${index}" style="flex: ${causes[cause]}"></span>`)}</div>
    ${legend(shown.map((cause) => `${cause}: ${count(causes[cause] ?? 0)}`))}
    <p>${count(sum(Object.values(causes)))} mentions have no match. "Not in Wikidata" means that no item of your source has the name.
      Each fix was tried first, and none is offered that loses a mention or adds a false hit. Run it with the same home folder.
      Fixes that are taken from this corpus make its figures too good, so measure on another afterwards.</p>
    ${folded(rows, 'misses.csv', (some) => table(['Mention', 'Cause', 'Fix', 'Times'], some, 3))}`;
}

function falseHits({ lang, labels, falseHits: all }: LanguageReport): Html {
  const rows = all.map((hit) => {
    const { name, label, ids, how, example } = hit;
    const tokens = [example.before, name, example.after].filter(Boolean);
    const start = example.before ? 1 : 0;
    return [
      html`${markedSentence(tokens, [{ start, end: start + 1, label }], Object.keys(labels), lang)}<small>by ${how}${links(ids)}</small>`,
      hit.gold,
      adviceCell(lang, 'block', hit),
      count(hit.count),
      count(hit.right),
    ];
  });
  return html`<h3>The worst false hits</h3>${all.length > 0 ? folded(rows, 'false-hits.csv', (some) => table(['Match', 'The corpus has', 'Fix', 'Wrong', 'Right'], some, 3)) : html`<p>Every match is right.</p>`}`;
}

export function languageSection(language: LanguageReport): Html {
  const { lang, corpus, sentences, version, entries, coverage, precision, mapping } = language;
  return html`<h2 id="${lang}">${lang}</h2>
    <p>Version <code>${version}</code>, on the ${count(sentences)} sentences of ${fileName(corpus)}.</p>
    <div class="tiles">${tile(percent(coverage), 'coverage')}${tile(percent(precision), 'precision')}${tile(count(entries), 'entries')}</div>
    ${byLabel(language)} ${overVersions(language)} ${misses(language)} ${falseHits(language)}
    ${
      mapping.length > 0 &&
      html`<h3>The mapping, and its evidence</h3>
      <p>Each class with the distinct training mentions that name one of its items, and the chance that an item takes the label.</p>
      ${folded(mapping, 'mapping.csv', mappingTable)}`
    }`;
}
