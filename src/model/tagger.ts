import { bioTagSet, sameSpan, type Span, spansOf } from '../corpus/tags.js';
import type { Matcher } from '../gazetteer/matcher.js';
import { mean, sum } from '../platform/collections.js';
import { keyOfTokens } from '../text/normal-form.js';
import { spell, tokenize, trimPunctuation } from '../text/tokens.js';
import { calibrated } from './calibration.js';
import { type Card, headOf, isEnsemble, type Member, membersOf, readCard } from './card.js';
import { decode, type Output } from './decoding.js';
import { wordFeatures } from './features.js';
import { MemberPool, type PoolOptions } from './member-pool.js';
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
  /** Whether the folds of Softmax and Span vote too, as those of a CRF always do. */
  foldsVote?: boolean;
}

/** What a method makes of one sentence. */
interface Opinion {
  path: number[];
  chanceOf(span: Span): number;
}

/** A trained model or an ensemble, with the gazetteer that it reads. */
export class Tagger {
  private readonly tags: string[];

  private constructor(
    readonly card: Card,
    private readonly methods: readonly { members: Member[]; weight: number }[],
    private readonly pool: MemberPool,
    private readonly match: Matcher,
  ) {
    this.tags = bioTagSet(card.labels);
  }

  static async load(folder: string, match: Matcher, options?: PoolOptions): Promise<Tagger> {
    const card = readCard(folder);
    const methods = membersOf(folder)
      .map((members, index) => ({ members, weight: isEnsemble(card) ? card.methods[index]!.weight : 1 }))
      .filter(({ weight }) => weight > 0);
    const members = methods.flatMap((method) => method.members);
    return new Tagger(card, methods, await MemberPool.open(members, options), match);
  }

  async tagTokens(
    sentences: readonly (readonly string[])[],
    { match = this.match, foldsVote = false }: TagOptions = {},
  ): Promise<ScoredSpan[][]> {
    const { card, tags, methods } = this;
    const matches = sentences.map((tokens) => match(tokens.map((token) => spell(token, card.style))));
    const features = matches.map((own, index) => wordFeatures(own, sentences[index]!.length, tags));
    const outputs = await this.pool.read(sentences, features);
    const voices = methods.map(({ members }) => this.voiceOf(members, outputs, foldsVote));

    const weights = methods.map(({ weight }) => weight);
    return sentences.map((tokens, index) => {
      if (tokens.length === 0) return [];
      const opinions = voices.map((voice) => voice(index));
      const paths = opinions.map(({ path }) => path);
      const path = paths.length === 1 ? paths[0]! : vote(paths, tags.length, weights);
      return spansOf(path.map((tag) => tags[tag]!)).map((span) => ({
        ...span,
        score: sum(opinions.map((opinion, method) => weights[method]! * opinion.chanceOf(span))) / sum(weights),
        ids: matches[index]!.find((own) => sameSpan(own, span))?.ids ?? [],
      }));
    });
  }

  /** Cuts and spells raw text as the training corpus did. */
  async tagTexts(texts: readonly string[], options?: TagOptions): Promise<Entity[][]> {
    const { style } = this.card;
    const sentences = texts.map((text) => tokenize(text, style));
    const spans = await this.tagTokens(
      sentences.map((tokens) => tokens.map(({ text }) => text)),
      options,
    );
    return spans.map((own, index) =>
      own.flatMap(({ start: first, end: after, label, score, ids }) => {
        const [whole, tokens] = [texts[index]!, sentences[index]!.slice(first, after)];
        if (!keyOfTokens(tokens.map(({ text }) => text))) return [];
        const extent = { start: tokens[0]!.start, end: tokens.at(-1)!.end };
        const { start, end } = style.splitsPunctuation ? extent : trimPunctuation(whole, extent);
        return { start, end, text: whole.slice(start, end), label, score, ids };
      }),
    );
  }

  dispose(): void {
    this.pool.dispose();
  }

  /** Joins one method's folds as the paper's section 5.2 does. */
  private voiceOf(
    members: readonly Member[],
    all: ReadonlyMap<Member, Output>,
    foldsVote: boolean,
  ): (sentence: number) => Opinion {
    const [head, outputs] = [headOf(members[0]!.card), members.map((member) => all.get(member)!)];
    return (index) => {
      const decodings = outputs.map(({ logits, chain }) => decode(head, logits[index]!, chain));
      const paths = decodings.map(({ path }) => path);
      const join = (): number[] =>
        head === 'crf' || foldsVote
          ? vote(paths, this.tags.length)
          : decode(head, averageLogits(outputs.map(({ logits }) => logits[index]!))).path;
      return {
        path: paths.length === 1 ? paths[0]! : join(),
        chanceOf: ({ start, end, label }) =>
          mean(
            decodings.map((decoding, fold) =>
              calibrated(
                members[fold]!.card.calibration,
                decoding.probability(start, end, this.tags.indexOf(`B-${label}`)),
              ),
            ),
          ),
      };
    };
  }
}
