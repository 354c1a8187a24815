import { type Span, spansOf } from '../corpus/tags.js';
import { PLAIN_STYLE, tokenize } from '../text/tokens.js';
import { batchOf, passagesOf, vocabularyOf } from './batch.js';
import { withCapitals } from './capitals.js';
import { type EncoderConfig, readEncoderConfig } from './encoder-config.js';
import { linearShapes, WeightsFile, WORD_EMBEDDINGS } from './encoder-weights.js';
import { encode } from './encoder.js';
import { linear, noDropout, takeRows, type Weights } from './layers.js';
import { groupByLength } from './prediction.js';
import { loadTokenizer, type SubWordTokenizer } from './sub-words.js';
import { type Tensor, tf } from './tensorflow.js';

const HEAD = 'classifier';

/** Somebody else's tagger: an encoder with one linear layer on top, as transformers trains them. */
export class TokenClassifier {
  private readonly tensors = new Map<string, Tensor>();

  private constructor(
    private readonly tags: readonly string[],
    private readonly config: EncoderConfig,
    private readonly tokenizer: SubWordTokenizer,
    private readonly file: WeightsFile,
  ) {
    for (const [name, stored] of [...file.encoder(), ...file.tensors(linearShapes(HEAD, config.width, tags.length))])
      if (name !== WORD_EMBEDDINGS) this.tensors.set(name, tf.tensor(stored.values(), stored.shape));
  }

  static async load(folder: string, tags: readonly string[]): Promise<TokenClassifier> {
    const config = readEncoderConfig(folder);
    return new TokenClassifier(tags, config, await loadTokenizer(folder), new WeightsFile(folder, config));
  }

  /** Each word takes the tag of its first sub-word. */
  async tagTokens(sentences: readonly string[][]): Promise<string[][]> {
    const { config, tokenizer } = this;
    const tagged = sentences.map((): string[] => []);
    for (const group of groupByLength(await passagesOf(sentences, tokenizer, config, Infinity))) {
      const best = tf.tidy(() => {
        const vocabulary = vocabularyOf(group, tokenizer);
        const [batch, rows] = [batchOf(group, tokenizer, vocabulary), this.file.wordEmbeddings([...vocabulary.keys()])];
        const weights: Weights = (name) =>
          name === WORD_EMBEDDINGS ? tf.tensor(rows.values(), rows.shape) : this.tensors.get(name)!;
        const words = takeRows(encode(batch, config, weights, noDropout), batch.wordStarts);
        return tf.argMax(linear(words, weights, HEAD), -1).dataSync();
      });
      group.forEach(({ sentence, start, ownStart, ownEnd }, place) => {
        for (let word = ownStart; word < ownEnd; word++)
          tagged[sentence]![word] = this.tags[best[(word - start) * group.length + place]!]!;
      });
    }
    return tagged;
  }

  /** Offsets are string indexes. */
  async tagTexts(texts: readonly string[]): Promise<Span[][]> {
    const sentences = texts.map((text) => tokenize(text, PLAIN_STYLE));
    const words = await withCapitals(
      sentences.map((tokens) => tokens.map(({ text }) => text)),
      this.tokenizer,
    );
    return (await this.tagTokens(words)).map((tags, index) =>
      spansOf(tags).map(({ start, end, label }) => ({
        start: sentences[index]![start]!.start,
        end: sentences[index]![end - 1]!.end,
        label,
      })),
    );
  }

  dispose(): void {
    tf.dispose([...this.tensors.values()]);
    this.file.close();
  }
}
