import { bioTagSet, sameExtent, type Span, spansOf } from '../corpus/tags.js';
import type { Matcher } from '../gazetteer/matcher.js';
import { keyOfTokens } from '../text/normal-form.js';
import { spell, tokenize, trimPunctuation } from '../text/tokens.js';
import { batchOf, passagesOf, vocabularyOf } from './batch.js';
import { type ModelCard, readCard } from './card.js';
import { type EncoderConfig, readEncoderConfig } from './encoder-config.js';
import { WeightsFile, WORD_EMBEDDINGS } from './encoder-weights.js';
import { wordFeatures } from './features.js';
import { gainShapes } from './network.js';
import { predict } from './prediction.js';
import { loadTokenizer, type SubWordTokenizer } from './sub-words.js';
import { type Tensor, tf } from './tensorflow.js';

export interface ScoredSpan extends Span {
  /** The CRF's probability of this span with this label. */
  score: number;
  /** The Wikidata items that the gazetteer lists under its name and label. */
  ids: string[];
}

/** `start` and `end` are JavaScript string indexes into the text. */
export interface Entity extends ScoredSpan {
  text: string;
}

/** A trained model, with the gazetteer that it reads. */
export class Tagger {
  private readonly tags: string[];
  private readonly tensors = new Map<string, Tensor>();

  private constructor(
    readonly card: ModelCard,
    private readonly config: EncoderConfig,
    private readonly tokenizer: SubWordTokenizer,
    private readonly file: WeightsFile,
    private readonly match: Matcher,
  ) {
    this.tags = bioTagSet(card.labels);
    for (const [name, stored] of [...file.encoder(), ...file.tensors(gainShapes(this.tags.length, config.width))]) {
      // Word embeddings stay on disk, and each batch reads the rows that it needs.
      if (name !== WORD_EMBEDDINGS) this.tensors.set(name, tf.tensor(stored.values(), stored.shape));
    }
  }

  static async load(folder: string, match: Matcher): Promise<Tagger> {
    const [card, config] = [readCard(folder), readEncoderConfig(folder)];
    return new Tagger(card, config, await loadTokenizer(folder), new WeightsFile(folder, config), match);
  }

  async tagTokens(sentences: readonly (readonly string[])[]): Promise<ScoredSpan[][]> {
    const { card, config, tokenizer, tags } = this;
    const spelled = sentences.map((tokens) => tokens.map((token) => spell(token, card.style)));
    const matches = spelled.map((tokens) => this.match(tokens));
    const features = matches.map((own, index) => wordFeatures(own, spelled[index]!.length, tags));
    const passages = await passagesOf(spelled, tokenizer, config, card.settings.windowLength);

    const decodings = predict(passages, features, config, (group) => {
      const vocabulary = vocabularyOf(group, tokenizer);
      const rows = this.file.wordEmbeddings([...vocabulary.keys()]);
      const table = tf.tensor(rows.values(), rows.shape);
      return {
        batch: batchOf(group, tokenizer, vocabulary),
        weights: (name) => (name === WORD_EMBEDDINGS ? table : this.tensors.get(name)!),
      };
    });
    return decodings.map((decoding, index) =>
      spansOf(decoding?.path.map((tag) => tags[tag]!) ?? []).map((span) => ({
        ...span,
        score: decoding!.probability(span.start, span.end),
        ids: matches[index]!.find((match) => match.label === span.label && sameExtent(match, span))?.ids ?? [],
      })),
    );
  }

  /** Cuts and spells raw text as the training corpus did. */
  async tagTexts(texts: readonly string[]): Promise<Entity[][]> {
    const { style } = this.card;
    const sentences = texts.map((text) => tokenize(text, style));
    const spans = await this.tagTokens(sentences.map((tokens) => tokens.map(({ text }) => text)));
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
    tf.dispose([...this.tensors.values()]);
    this.file.close();
  }
}
