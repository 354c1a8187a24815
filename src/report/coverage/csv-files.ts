import { sum } from '../../platform/collections.js';
import type { Cell } from '../../platform/csv.js';
import type { Advice } from './fixes.js';
import type { LanguageReport, VersionFigures } from './study.js';

interface CsvFile {
  /** Those after the "lang" column. */
  columns: string[];
  rowsOf(language: LanguageReport): Cell[][];
}

const FIGURES = ['entries', 'mentions', 'covered', 'coverage', 'matches', 'right', 'precision'] as const;
const MISS = ['name', 'label', 'count', 'cause', 'detail'] as const;
const MAPPING = ['id', 'name', 'role', 'label', 'chance', 'mentions'] as const;
const EFFECT = ['gained', 'lost', 'falseHits'] as const;
const FIX = ['fix', 'gained', 'lost', 'false_hits', 'train_gained', 'train_lost', 'train_false_hits'];

const cellsOf = <T, K extends keyof T>(record: T, fields: readonly K[]): T[K][] => fields.map((field) => record[field]);

/** A row for each label, and one with no label for them all. */
function figureRows({ labels, entries, coverage, precision }: LanguageReport | VersionFigures): Cell[][] {
  const total = (field: 'mentions' | 'covered' | 'matches' | 'right'): number =>
    sum(Object.values(labels).map((figures) => figures[field]));
  return [
    ...Object.entries(labels).map(([label, figures]) => [label, ...cellsOf(figures, FIGURES)]),
    ['', entries, total('mentions'), total('covered'), coverage, total('matches'), total('right'), precision],
  ];
}

const fixCells = ({ fix, effects }: Advice): Cell[] => [
  fix?.command,
  ...[effects?.corpus, effects?.train].flatMap((effect) => EFFECT.map((field) => effect?.[field])),
];

export const CSV_FILES: Record<string, CsvFile> = {
  'coverage.csv': {
    columns: ['label', ...FIGURES, 'paper_coverage'],
    rowsOf: (language) => {
      const paper = new Map(Object.entries({ ...language.paper?.labels, '': language.paper?.coverage }));
      return figureRows(language).map((row) => [...row, paper.get(String(row[0]))]);
    },
  },
  'versions.csv': {
    columns: ['version', 'time', 'state', 'label', ...FIGURES],
    rowsOf: ({ versions }) =>
      versions.flatMap((version) =>
        figureRows(version).map((row) => [version.version, version.time, version.state, ...row]),
      ),
  },
  'misses.csv': {
    columns: [...MISS, 'ids', ...FIX],
    rowsOf: ({ misses }) => misses.map((miss) => [...cellsOf(miss, MISS), miss.ids.join(' '), ...fixCells(miss)]),
  },
  'false-hits.csv': {
    columns: ['name', 'label', 'wrong', 'right', 'gold', 'how', 'ids', ...FIX],
    rowsOf: ({ falseHits }) =>
      falseHits.map((hit) => [
        ...cellsOf(hit, ['name', 'label', 'count', 'right', 'gold', 'how']),
        hit.ids.join(' '),
        ...fixCells(hit),
      ]),
  },
  'mapping.csv': {
    columns: [...MAPPING, 'examples'],
    rowsOf: ({ mapping }) => mapping.map((entry) => [...cellsOf(entry, MAPPING), entry.examples.join('; ')]),
  },
};
