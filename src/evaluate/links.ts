// Scores the items that a system gave to spans against those of the gold spans.
import { type GivenSpan, readSpanDocuments, type SpanDocument } from '../corpus/span-documents.js';
import { range, ratio, sum } from '../platform/collections.js';
import { InputError } from '../platform/errors.js';
import { isObject, type JsonObject } from '../platform/json-records.js';
import { displayName } from '../platform/lines.js';
import type { OffsetUnit } from '../text/offsets.js';
import { type CountedScore, counted } from './score.js';

const BINS = 10;
/** `link` keeps a gold span's own id beside the `item` that it adds, so the two sides read them in opposite orders. */
const ID_KEYS = ['qid', 'kb_id', 'item'];
const ID = /(?:^|\/)(Q[1-9]\d*)$/i;

export interface LinkScores extends CountedScore {
  /** The expected calibration error of the items' scores, in ten bins. Null if they have none. */
  calibrationError: number | null;
  /** Recall over the gold ids that are known, such as those that a gazetteer has. */
  known?: { gold: number; recall: number };
}

/** Undefined for an entity with no field for an id, and null for one that says that it has none. */
export function idOf(fields: JsonObject, side: 'gold' | 'predicted'): string | null | undefined {
  const key = (side === 'gold' ? ID_KEYS : ID_KEYS.toReversed()).find((key) => key in fields);
  if (!key) return undefined;
  const id = isObject(fields[key]) ? fields[key].id : fields[key];
  return (typeof id === 'string' && ID.exec(id.trim())?.[1]!.toUpperCase()) || null;
}

export class LinkScorer {
  private readonly counts = { gold: 0, predicted: 0, correct: 0, known: 0, knownCorrect: 0 };
  /** By score, how many items there are, and by how much their scores exceed the number that are right. */
  private readonly bins = range(BINS).map(() => ({ items: 0, excess: 0 }));

  constructor(private readonly isKnown?: (id: string) => boolean) {}

  add(gold: readonly GivenSpan[], predicted: readonly GivenSpan[]): void {
    const { counts, isKnown } = this;
    const expected = new Set<string>();
    for (const { start, end, fields } of gold) {
      const id = idOf(fields, 'gold');
      if (!id) continue;
      expected.add(`${start} ${end} ${id}`);
      counts.gold++;
      if (isKnown?.(id)) counts.known++;
    }
    for (const { start, end, fields } of predicted) {
      const id = idOf(fields, 'predicted');
      if (!id) continue;
      const isRight = expected.delete(`${start} ${end} ${id}`);
      counts.predicted++;
      if (isRight) counts.correct++;
      if (isRight && isKnown?.(id)) counts.knownCorrect++;
      const score = isObject(fields.item) && fields.item.score;
      if (typeof score !== 'number' || score < 0 || score > 1) continue;
      const bin = this.bins[Math.min(BINS - 1, Math.floor(score * BINS))]!;
      bin.items++;
      bin.excess += score - Number(isRight);
    }
  }

  scores(): LinkScores {
    const { gold, predicted, correct, known, knownCorrect } = this.counts;
    const scored = sum(this.bins.map(({ items }) => items));
    return {
      ...counted(gold, predicted, correct),
      calibrationError: scored > 0 ? sum(this.bins.map(({ excess }) => Math.abs(excess))) / scored : null,
      ...(this.isKnown && { known: { gold: known, recall: ratio(knownCorrect, known) } }),
    };
  }
}

/** Streams both files, which must have the same texts in the same order. */
export async function scoreLinks(
  goldFile: string,
  predictedFile: string,
  { offsets, isKnown }: { offsets?: OffsetUnit | undefined; isKnown?: ((id: string) => boolean) | undefined },
): Promise<LinkScores> {
  const scorer = new LinkScorer(isKnown);
  const predictions = readSpanDocuments(predictedFile, offsets);
  const next = async (): Promise<SpanDocument | undefined> =>
    (await predictions.next()).value as SpanDocument | undefined;
  const refuse = (line: number | undefined, cause: string): InputError =>
    new InputError({ file: displayName(predictedFile), line, cause, fix: 'link the same texts, in the same order' });
  try {
    for await (const { document, spans, line } of readSpanDocuments(goldFile, offsets)) {
      const given = await next();
      if (!given) throw refuse(undefined, `the file ends before gold's document at line ${line}`);
      if (given.document.text !== document.text)
        throw refuse(given.line, `the text is not that of gold's line ${line}`);
      scorer.add(spans, given.spans);
    }
    const extra = await next();
    if (extra) throw refuse(extra.line, 'gold has no more documents');
    return scorer.scores();
  } finally {
    await predictions.return(undefined);
  }
}
