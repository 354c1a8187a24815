import { Readable } from 'node:stream';
import type { Document } from '../../corpus/document.js';
import type { Sentence } from '../../corpus/sentence.js';
import { type Span, tagsOf } from '../../corpus/tags.js';
import { formatDocuments, type OutputFormat } from '../../corpus/writers.js';
import { extentOf, SENTENCES_AT_ONCE } from '../../model/input/raw-text.js';
import { InputError } from '../../platform/errors.js';
import { writeWhole } from '../../platform/files.js';
import type { OnProgress } from '../../platform/progress.js';
import { count } from '../../text/figures.js';
import { keyOfTokens } from '../../text/normal-form.js';
import type { OffsetUnit } from '../../text/offsets.js';
import type { TextStyle } from '../../text/tokens.js';
import { type RawSentence, readSentences } from '../unlabelled/sentences.js';
import type { Labeller } from './labellers.js';
import { Ranking } from './ranking.js';

export interface LabelRequest {
  /** Files or folders. */
  paths: readonly string[];
  /** Sentences that are labelled already, and are left out. */
  known: readonly Sentence[];
  out: string;
  format: OutputFormat;
  offsets?: OffsetUnit | undefined;
  /** How many sentences to write, if not all. */
  limit?: number | undefined;
}

export interface LabelSummary {
  sentences: number;
  mentions: number;
  /** Sentences that were left out, since the text or the known ones already had them. */
  repeated: number;
}

function documentOf({ text, tokens, words }: RawSentence, spans: readonly Span[], style: TextStyle): Document {
  const extents = spans.map(({ start, end }) => extentOf(text, tokens.slice(start, end), style));
  const tags = tagsOf(
    spans.filter((_, index) => extents[index]),
    words.length,
  );
  return {
    text,
    metadata: {},
    spans: spans.flatMap(({ label }, index) => (extents[index] ? { ...extents[index], label } : [])),
    sentences: [{ tokens: words, tags, attributes: {} }],
    isPredicted: true,
  };
}

/** Labels each new sentence of the text, and writes them with the most informative first. */
export async function labelText(
  labeller: Labeller,
  { paths, known, out, format, offsets, limit }: LabelRequest,
  onProgress: OnProgress,
): Promise<LabelSummary> {
  const ranking = new Ranking();
  const summary = { sentences: 0, mentions: 0, repeated: 0 };
  let labelled = 0;

  async function add(batch: readonly RawSentence[]): Promise<void> {
    const results = await labeller.label(batch.map(({ words }) => words));
    results.forEach(({ spans, uncertainty }, index) =>
      ranking.add(documentOf(batch[index]!, spans, labeller.style), uncertainty),
    );
    onProgress({ task: 'labelling the text', note: `${count((labelled += batch.length))} sentences` });
  }

  async function* newBatches(): AsyncGenerator<RawSentence[]> {
    const batch: RawSentence[] = [];
    for await (const sentence of readSentences(paths, labeller)) {
      if (ranking.isNew(sentence.key)) batch.push(sentence);
      else summary.repeated++;
      if (batch.length === SENTENCES_AT_ONCE) yield batch.splice(0);
    }
    if (batch.length > 0) yield batch;
  }

  function* chosen(): Generator<Document[]> {
    for (const document of ranking.ranked()) {
      summary.mentions += document.spans!.length;
      yield [document];
      if (++summary.sentences === limit) return;
    }
  }

  const documents = chosen();
  try {
    for (const { tokens } of known) ranking.isNew(keyOfTokens(tokens));
    for await (const batch of newBatches()) await add(batch);
    if (labelled === 0)
      throw new InputError({
        cause: 'every sentence of the text is already in the training or dev set',
        fix: 'give --text some other text',
      });
    await writeWhole(out, formatDocuments(Readable.from(documents), format, offsets));
    return summary;
  } finally {
    // SQLite cannot close while a failed write has left its query open.
    documents.return(undefined);
    ranking.close();
  }
}
