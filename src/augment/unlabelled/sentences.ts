import { readTexts } from '../../corpus/texts.js';
import { sentencesOf, tokensIn } from '../../model/input/raw-text.js';
import { keyOfTokens } from '../../text/normal-form.js';
import { type Extent, spell, type TextStyle, type Token } from '../../text/tokens.js';

export interface RawSentence {
  text: string;
  tokens: Token[];
  /** The tokens as the corpus would spell them. */
  words: string[];
  key: string;
}

export interface Splitter {
  style: TextStyle;
  /** The known names in raw text. No sentence ends inside one. */
  matchText: ((text: string) => Extent[]) | undefined;
}

/** The sentences of these files and folders that have a word in them. */
export async function* readSentences(
  paths: readonly string[],
  { style, matchText }: Splitter,
): AsyncGenerator<RawSentence> {
  for await (const texts of readTexts(paths)) {
    for (const whole of texts) {
      for (const { start, end } of sentencesOf(whole, style, matchText)) {
        const text = whole.slice(start, end);
        const tokens = tokensIn(text, { start: 0, end: text.length }, style);
        const words = tokens.map((token) => spell(token.text, style));
        const key = keyOfTokens(words);
        if (key) yield { text, tokens, words, key };
      }
    }
  }
}
