import { bioTagSet, sameSpan, type Span, spansOf } from '../../corpus/tags.js';
import type { Matcher } from '../../gazetteer/match/matcher.js';
import { chunks, mean, sum } from '../../platform/collections.js';
import { type Extent, spell } from '../../text/tokens.js';
import { calibrated } from './calibration.js';
import { type Card, headOf, isEnsemble, isSearched, type Member, membersOf, readCard } from '../card.js';
import { decode, type MemberOutput } from './decoding.js';
import { wordFeatures } from '../input/features.js';
import { MemberPool, type PoolOptions } from './member-pool.js';
import { extentOf, SENTENCES_AT_ONCE, sentencesOf, slicesOf, tokensIn } from '../input/raw-text.js';
import { averageLogits, vote } from './voting.js';

export interface ScoredSpan extends Span {
  /** The chance that this span with this label is right, as fitted on held-out sentences. */
  score: number;
  /** The Wikidata items that the gazetteer lists under its name and label. */
  ids: string[];
}

/** `start` and `end` are JavaScript string indexes into the text. */
export interface Entity extends ScoredSpan {
  text: string;
}

export interface TagOptions {
  /** In place of the tagger's gazetteer. */
  match?: Matcher;
  /** The same gazetteer's names in raw text. No sentence ends inside one. */
  matchText?: ((text: string) => Extent[]) | undefined;
  /** Whether the folds of Softmax and Span vote too, as those of a CRF always do. */
  foldsVote?: boolean;
  /** If given, raw text is tagged a few sentences at a time, with this before each slice. It may throw to stop the work. */
  pause?: () => Promise<void>;
}

export interface TaggedTokens {
  spans: ScoredSpan[];
  /** The model's own probability that the whole sentence is right. It is not calibrated. */
  probability(): number;
  /** [word][tag], in `bioTagSet`'s order: its own probability that the word has the tag. */
  marginals(): Float64Array[];
}

/** One method's tags for one sentence. */
interface Prediction {
  path: number[];
  probabilityOf(span: Span): number;
  probabilityOfPath(path: readonly number[]): number;
  marginals(): Float64Array[];
}

function averageRows(all: readonly Float64Array[][], weights = all.map(() => 1)): Float64Array[] {
  return all[0]!.map((row, word) =>
    row.map((_, tag) => sum(all.map((rows, index) => weights[index]! * rows[word]![tag]!)) / sum(weights)),
  );
}

/** A trained model or an ensemble, with the gazetteer that it reads. */
export class Tagger {
  private readonly tags: string[];
  /** Per-token vectors are given for whole lines, which must then stay whole. */
  private readonly isByLine: boolean;

  private constructor(
    readonly card: Card,
    private readonly methods: readonly { members: Member[]; weight: number }[],
    private readonly pool: MemberPool,
    readonly match: Matcher,
    readonly matchText: TagOptions['matchText'],
  ) {
    this.isByLine = methods
      .flatMap(({ members }) => members)
      .some((member) => isSearched(member.card) && member.card.embeddings.some(({ kind }) => kind === 'tokenVectors'));
    this.tags = bioTagSet(card.labels);
  }

  static async load(
    folder: string,
    match: Matcher,
    options?: PoolOptions & Pick<TagOptions, 'matchText'>,
  ): Promise<Tagger> {
    const card = readCard(folder);
    const methods = membersOf(folder)
      .map((members, index) => ({ members, weight: isEnsemble(card) ? card.methods[index]!.weight : 1 }))
      .filter(({ weight }) => weight > 0);
    const members = methods.flatMap((method) => method.members);
    return new Tagger(card, methods, await MemberPool.open(members, options), match, options?.matchText);
  }

  async tagTokens(sentences: readonly (readonly string[])[], options?: TagOptions): Promise<ScoredSpan[][]> {
    return (await this.predict(sentences, options)).map(({ spans }) => spans);
  }

  async predict(
    sentences: readonly (readonly string[])[],
    { match = this.match, foldsVote = false }: TagOptions = {},
  ): Promise<TaggedTokens[]> {
    const { card, tags, methods } = this;
    const matches = sentences.map((tokens) => match(tokens.map((token) => spell(token, card.style))));
    const features = matches.map((found, index) => wordFeatures(found, sentences[index]!.length, tags));
    const outputs = await this.pool.read(sentences, features);
    const predictors = methods.map(({ members }) => this.predictorOf(members, outputs, foldsVote));

    const weights = methods.map(({ weight }) => weight);
    return sentences.map((tokens, index) => {
      if (tokens.length === 0) return { spans: [], probability: () => 1, marginals: () => [] };
      const predictions = predictors.map((predictor) => predictor(index));
      const paths = predictions.map(({ path }) => path);
      const path = paths.length === 1 ? paths[0]! : vote(paths, tags.length, weights);
      const weightedMean = (valueOf: (prediction: Prediction) => number): number =>
        sum(predictions.map((prediction, method) => weights[method]! * valueOf(prediction))) / sum(weights);
      const spans = spansOf(path.map((tag) => tags[tag]!)).map((span) => ({
        ...span,
        score: weightedMean((prediction) => prediction.probabilityOf(span)),
        ids: matches[index]!.find((match) => sameSpan(match, span))?.ids ?? [],
      }));
      return {
        spans,
        probability: () => weightedMean((prediction) => prediction.probabilityOfPath(path)),
        marginals: () =>
          averageRows(
            predictions.map((prediction) => prediction.marginals()),
            weights,
          ),
      };
    });
  }

  /** Cuts raw text of any length into sentences, and cuts and spells those as the training corpus did. */
  async tagTexts(texts: readonly string[], options: TagOptions = {}): Promise<Entity[][]> {
    const { style } = this.card;
    const { matchText = this.matchText, pause } = options;
    const split = (text: string): Extent[] =>
      this.isByLine ? [{ start: 0, end: text.length }] : sentencesOf(text, style, matchText);
    const sentences = texts.flatMap((text, index) => split(text).map((extent) => ({ index, extent })));
    const entities = texts.map((): Entity[] => []);
    for (const batch of pause ? slicesOf(sentences) : chunks(sentences, SENTENCES_AT_ONCE)) {
      await pause?.();
      const tokens = batch.map(({ index, extent }) => tokensIn(texts[index]!, extent, style));
      const words = tokens.map((sentence) => sentence.map(({ text }) => text));
      const spans = await this.tagTokens(words, options);
      batch.forEach(({ index }, sentence) => {
        const whole = texts[index]!;
        for (const { start, end, label, score, ids } of spans[sentence]!) {
          const extent = extentOf(whole, tokens[sentence]!.slice(start, end), style);
          if (extent)
            entities[index]!.push({ ...extent, text: whole.slice(extent.start, extent.end), label, score, ids });
        }
      });
    }
    if (pause) for (const found of entities) found.sort((a, b) => a.start - b.start);
    return entities;
  }

  dispose(): void {
    this.pool.dispose();
  }

  /** Joins one method's folds as the paper's section 5.2 does. */
  private predictorOf(
    members: readonly Member[],
    all: ReadonlyMap<Member, MemberOutput>,
    foldsVote: boolean,
  ): (sentence: number) => Prediction {
    const { tags } = this;
    const head = headOf(members[0]!.card);
    const outputs = members.map((member) => all.get(member)!);
    return (index) => {
      const decodings = outputs.map(({ logits, crf }) => decode(head, logits[index]!, crf));
      const paths = decodings.map(({ path }) => path);
      const join = (): number[] =>
        head === 'crf' || foldsVote
          ? vote(paths, tags.length)
          : decode(head, averageLogits(outputs.map(({ logits }) => logits[index]!))).path;
      return {
        path: paths.length === 1 ? paths[0]! : join(),
        probabilityOf({ start, end, label }) {
          const raw = decodings.map((decoding) => decoding.probability(start, end, tags.indexOf(`B-${label}`)));
          return mean(raw.map((probability, fold) => calibrated(members[fold]!.card.calibration, probability)));
        },
        probabilityOfPath: (path) => mean(decodings.map((decoding) => decoding.probabilityOfPath(path))),
        marginals: () => averageRows(decodings.map((decoding) => decoding.marginals())),
      };
    };
  }
}
