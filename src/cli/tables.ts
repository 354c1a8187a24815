import type { Difference } from '../evaluate/bootstrap.js';
import type { Comparison, RightAlone } from '../evaluate/compare.js';
import type { LinkScores } from '../evaluate/links.js';
import { type Breakdown, confusionRows, type CountedScore, type Score, type Scores } from '../evaluate/score.js';
import { type Coverage, howRows } from '../gazetteer/coverage.js';
import type { GazetteerSummary } from '../gazetteer/store/gazetteer.js';
import { sum } from '../platform/collections.js';
import { count, percent } from '../text/figures.js';
import { formatTable } from './terminal.js';

const MENTIONS_SHOWN = 15;
const SCORE_COLUMNS = ['precision', 'recall', 'F1', 'gold', 'predicted', 'correct'];

function scoreRow(
  name: string,
  { precision, recall, f1, gold, predicted, correct }: Score & Partial<CountedScore>,
): string[] {
  return [
    name,
    ...[precision, recall, f1].map((value) => value.toFixed(4)),
    ...[gold, predicted, correct].map((value) => String(value ?? '')),
  ];
}

function breakdownTable(title: string, { labels, macro, micro, mentionDetection }: Breakdown): string {
  const rows = [...Object.entries(labels), ...Object.entries({ macro, micro, 'mention detection': mentionDetection })];
  return formatTable([[title, ...SCORE_COLUMNS], ...rows.map(([name, score]) => scoreRow(name, score))]);
}

export function formatScores(scores: Scores): string {
  const domains = Object.entries(scores.domains);
  return [
    breakdownTable('all', scores),
    ...(domains.length > 1 ? domains.map(([domain, breakdown]) => breakdownTable(`domain=${domain}`, breakdown)) : []),
    ...(scores.unseen ? [breakdownTable('unseen in train', scores.unseen)] : []),
    formatTable(confusionRows(scores)),
  ].join('\n\n');
}

export function formatLinkScores(scores: LinkScores): string {
  const { known, calibrationError } = scores;
  return [
    formatTable([['', ...SCORE_COLUMNS], scoreRow('linking', scores)]),
    known && `recall on the ${count(known.gold)} whose item the gazetteer has: ${known.recall.toFixed(4)}`,
    calibrationError !== null && `expected calibration error of the scores: ${calibrationError.toFixed(4)}`,
  ]
    .filter(Boolean)
    .join('\n');
}

function formatRightAlone(system: string, mentions: readonly RightAlone[]): string {
  const total = sum(mentions.map((mention) => mention.count));
  const rows = mentions
    .slice(0, MENTIONS_SHOWN)
    .map((mention) => [`  ${mention.text}`, mention.label, count(mention.count)]);
  const rest = mentions.length > MENTIONS_SHOWN && '  --json has the rest';
  return [`mentions that only ${system} got right: ${count(total)}`, formatTable(rows, 2), rest]
    .filter(Boolean)
    .join('\n');
}

export function formatComparison({ micro, labels, sampled, onlyA, onlyB, ...macro }: Comparison): string {
  const signed = (value: number): string => `${value > 0 ? '+' : ''}${value.toFixed(4)}`;
  const row = (name: string, { a, b, interval }: Pick<Difference, 'a' | 'b'> & Partial<Difference>): string[] => [
    name,
    a.toFixed(4),
    b.toFixed(4),
    signed(b - a),
    interval?.map(signed).join(' to ') ?? '',
  ];
  const rows = [...Object.entries(labels), ...Object.entries({ macro, micro })].map(([name, f1]) => row(name, f1));
  const [low, high] = macro.interval;
  const verdict = low > 0 ? 'B is better' : high < 0 ? 'A is better' : 'the difference is within chance';
  return [
    formatTable([['F1', 'A', 'B', 'B - A', '95% interval'], ...rows]),
    `By macro-F1, ${verdict} (a paired bootstrap over ${count(sampled.count)} ${sampled.unit}).`,
    formatRightAlone('A', onlyA),
    formatRightAlone('B', onlyB),
  ].join('\n\n');
}

export function formatCoverage({ entries, coverage, precision, labels, how }: Coverage): string {
  const rows = Object.entries(labels).map(([label, counts]) => [
    label,
    count(counts.mentions),
    count(counts.covered),
    percent(counts.coverage),
  ]);
  const table = formatTable([
    ['label', 'mentions', 'covered', 'coverage'],
    ...rows,
    ['mean', '', '', percent(coverage)],
  ]);
  const ways = formatTable([['how', 'covered', 'matches', 'precision'], ...howRows(how)]);
  return `${table}\n\n${ways}\n\n${count(entries)} entries, precision ${percent(precision)}`;
}

/** Each label with its number of names, the criteria that gave most of them, and the best-known ones. */
export function formatMeanings({ labels, meanings }: Pick<GazetteerSummary, 'labels' | 'meanings'>): string {
  const all = new Map(Object.entries(meanings ?? {}));
  const counts = new Map(Object.entries(labels));
  const names = [...new Set([...all.keys(), ...counts.keys()])].sort();
  if (!meanings) return formatTable(names.map((label) => [label, count(counts.get(label)!)]));
  const blocks = names.map((label) => {
    const { criteria = [], examples = [] } = all.get(label) ?? {};
    return [
      `${label}: ${count(counts.get(label) ?? 0)} names${all.has(label) ? '' : ', all added by you'}`,
      ...criteria.map(({ names, text }) => `${count(names).padStart(11)}  ${text}`),
      ...(examples.length > 0 ? [`${'such as'.padStart(11)}  ${examples.join('; ')}`] : []),
    ];
  });
  return blocks.flat().join('\n');
}
