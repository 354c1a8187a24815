import { existsSync, readFileSync } from 'node:fs';
import { join } from 'node:path';
import { Tokenizer } from 'tokenizers';
import { InputError, messageOf } from '../platform/errors.js';
import { readJson, requireFile } from '../platform/files.js';

export const TOKENIZER_FILE = 'tokenizer.json';
export const VOCABULARY_FILE = 'vocab.txt';
export const VOCABULARY_OPTIONS_FILE = 'tokenizer_config.json';

/** Older BERT checkpoints have only a word list. This is the tokenizer that transformers makes of one. */
function wordPieceDefinition(folder: string): string {
  const pieces = readFileSync(join(folder, VOCABULARY_FILE), 'utf8')
    .replace(/\r?\n$/, '')
    .split(/\r?\n/);
  const vocab = Object.fromEntries(pieces.map((piece, id) => [piece, id]));
  const optionsFile = join(folder, VOCABULARY_OPTIONS_FILE);
  const options = existsSync(optionsFile) ? readJson<Record<string, boolean | null>>(optionsFile) : {};
  return JSON.stringify({
    version: '1.0',
    normalizer: {
      type: 'BertNormalizer',
      clean_text: true,
      handle_chinese_chars: options.tokenize_chinese_chars ?? true,
      strip_accents: options.strip_accents ?? null,
      lowercase: options.do_lower_case ?? true,
    },
    pre_tokenizer: { type: 'BertPreTokenizer' },
    post_processor: { type: 'BertProcessing', cls: ['[CLS]', vocab['[CLS]']], sep: ['[SEP]', vocab['[SEP]']] },
    model: {
      type: 'WordPiece',
      unk_token: '[UNK]',
      continuing_subword_prefix: '##',
      max_input_chars_per_word: 100,
      vocab,
    },
  });
}

/** The text of a tokenizer.json for the encoder in this folder. */
export function tokenizerDefinition(folder: string): string {
  const file = join(folder, TOKENIZER_FILE);
  if (!existsSync(file) && existsSync(join(folder, VOCABULARY_FILE))) return wordPieceDefinition(folder);
  requireFile(file);
  return readFileSync(file, 'utf8');
}

export interface SubWordTokenizer {
  /** The ids that open and close every input. */
  opening: number;
  closing: number;
  /** For each sentence and each of its words, one or more ids. */
  split(sentences: readonly (readonly string[])[]): Promise<number[][][]>;
}

export async function loadTokenizer(folder: string): Promise<SubWordTokenizer> {
  const refuse = (cause: string): InputError =>
    new InputError({ file: join(folder, TOKENIZER_FILE), cause, fix: "use the encoder's own tokenizer.json" });
  const definition = tokenizerDefinition(folder);
  let tokenizer: Tokenizer;
  try {
    tokenizer = Tokenizer.fromString(definition);
  } catch (error) {
    throw refuse(`not a tokenizer (${messageOf(error)})`);
  }
  tokenizer.disableTruncation();
  tokenizer.disablePadding();
  const [opening, closing] = (await tokenizer.encode('')).getIds();
  const unknown = tokenizer.tokenToId('<unk>') ?? tokenizer.tokenToId('[UNK]');
  if (opening === undefined || closing === undefined || unknown == null)
    throw refuse('the tokenizer lacks its special tokens');
  // RoBERTa marks the start of a word by the space before it.
  const prefix = /"pre_tokenizer":\s*\{[^}]*"type":\s*"ByteLevel"/.test(definition) ? ' ' : '';

  return {
    opening,
    closing,
    async split(sentences) {
      const words = [...new Set(sentences.flat())];
      const encodings = await tokenizer.encodeBatch(
        words.map((word) => prefix + word),
        { addSpecialTokens: false },
      );
      // An invisible word has no sub-words, but still needs a place for its tag.
      const ids = new Map(
        encodings.map((encoding, index) => [words[index]!, encoding.getLength() > 0 ? encoding.getIds() : [unknown]]),
      );
      return sentences.map((sentence) => sentence.map((word) => ids.get(word)!));
    },
  };
}
