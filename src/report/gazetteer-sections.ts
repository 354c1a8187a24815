import { type Coverage, howRows } from '../gazetteer/coverage.js';
import { type MappedClass, readMappedClasses } from '../gazetteer/classes/mapping-file.js';
import { ruleRows } from '../gazetteer/selection/rule-effects.js';
import type { GazetteerSummary } from '../gazetteer/store/gazetteer.js';
import { count, percent } from '../text/figures.js';
import { type Findings, titleOf } from './findings.js';
import { bar, type Html, html, itemLink, table, worstMarker } from './html.js';

const CLASSES_SHOWN = 15;

function coverageTable({ labels, coverage, precision, how }: Coverage, entries: Record<string, number>): Html {
  const marked = worstMarker(
    Object.fromEntries(Object.entries(labels).map(([label, counts]) => [label, counts.coverage])),
  );
  const rows = Object.entries(labels).map(([label, counts]) => [
    marked(label),
    count(entries[label] ?? 0),
    count(counts.mentions),
    count(counts.covered),
    bar(counts.coverage, percent(counts.coverage)),
  ]);
  const ways = howRows(how);
  return html`${table(['Label', 'Entries', 'Mentions', 'Covered', 'Coverage'], [...rows, [html`<b>Mean</b>`, '', '', '', bar(coverage, percent(coverage))]])}
    <p>${percent(precision)} of the leftmost-longest matches are a gold mention with that label.</p>
    ${ways.length > 1 && table(['Found by', 'Covered', 'Matches', 'Precision'], ways)}`;
}

export function coverageSection({ files, gazetteer, coverage }: Findings): Html {
  return html`<h2>Coverage</h2>
    <p>A mention is covered when the gazetteer matches it with its label. These sentences had no part in building it.</p>
    ${coverage.summary.map((coverage, index) => html`<h3>${titleOf(files, index)}</h3>${coverageTable(coverage, gazetteer.summary.labels)}`)}`;
}

/** Each name is isolated, so that a right-to-left one does not reorder the list. */
const nameList = (names: readonly string[]): Html[] =>
  names.map((name, index) => html`${index > 0 && ', '}<bdi>${name}</bdi>`);

export function mappingTable(classes: readonly MappedClass[]): Html {
  const rows = classes.map(({ id, name, role, label, examples, mentions, chance }) => [
    html`${role} of ${itemLink(id, name ?? id)}`,
    label,
    nameList(examples),
    count(mentions),
    chance.toFixed(2),
  ]);
  return table(['Class', 'Label', 'Examples', 'Training names', 'Chance'], rows, 3);
}

function meaningsTable({ labels, meanings }: GazetteerSummary): Html | undefined {
  const rows = Object.entries(meanings ?? {}).map(([label, { criteria, examples }]) => [
    label,
    criteria.map(({ text, names }) => `${text}: ${count(names)}`).join('; '),
    nameList(examples),
    count(labels[label] ?? 0),
  ]);
  return meanings && table(['Label', 'Mostly for', 'Such as', 'Names'], rows, 3);
}

export function gazetteerSection({ gazetteer }: Findings): Html {
  const { id: version, summary } = gazetteer;
  if (summary.members) {
    return html`<h2>Gazetteer</h2>
      <p>Version ${version}, with ${count(summary.entries)} entries: the union of these.</p>
      ${table(['Language', 'Version'], Object.entries(summary.members), 2)}`;
  }
  const rules = ruleRows(summary.rules);
  return html`<h2>Gazetteer</h2>
    <p>Version ${version}, with ${count(summary.entries)} entries${summary.bySound ? ` and ${count(summary.bySound)} English names to match by sound` : ''}.</p>
    ${meaningsTable(summary)}
    <p>The best attested classes of the learned mapping; mapping.yaml beside the gazetteer has more.</p>
    ${mappingTable(readMappedClasses(gazetteer.path).slice(0, CLASSES_SHOWN))}
    <h3>De-noising</h3>
    <p>The names that each rule dropped, and how often the training text has them as a mention and as none. Names with a bracketed qualifier are kept without it.</p>
    ${table(['Rule', 'Names', 'Mentions', 'Non-mentions'], rules)}`;
}
