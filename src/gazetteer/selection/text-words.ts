import { readTexts } from '../../corpus/texts.js';
import { getOrCreate } from '../../platform/collections.js';
import type { OnProgress } from '../../platform/progress.js';
import { hasCapital, isLowerCase } from '../../text/case.js';
import { count } from '../../text/figures.js';
import { memoizedByWord } from '../../text/keyed-tokens.js';
import { wordKey } from '../../text/normal-form.js';
import { PLAIN_STYLE, tokenize } from '../../text/tokens.js';

/** More text than this says nothing new about which words are ordinary. */
const MAX_TOKENS = 20_000_000;
const MAX_WORDS = 200_000;
const STYLE = { ...PLAIN_STYLE, unspaced: 'words' } as const;
const SENTENCE_END = /^[.!?…:"“„«]/u;

/** A word's occurrences: all, and in cased text those in lower case and those with a capital inside a sentence. */
export type WordCounts = [all: number, lowerCase: number, capitalised: number];

/** The words of the user's unlabelled text. */
export interface TextWords {
  tokens: number;
  words: Map<string, WordCounts>;
}

/** Drops the rarest words until at most `most` are left. A word that was seen once tells nothing. */
function dropRare(words: TextWords['words'], most: number): void {
  for (let least = 2; least === 2 || words.size > most; least *= 2)
    for (const [key, [all]] of words) if (all < least) words.delete(key);
}

export class WordCounter {
  tokens = 0;
  private readonly words: TextWords['words'] = new Map();
  private readonly keyOf = memoizedByWord(wordKey);

  add(text: string): void {
    const { words } = this;
    const isCased = hasCapital(text);
    let before = '.';
    for (const { text: token } of tokenize(text, STYLE)) {
      const key = this.keyOf(token);
      if (key) {
        const counts = getOrCreate(words, key, (): WordCounts => [0, 0, 0]);
        counts[0]++;
        if (hasCapital(token)) counts[2] += Number(!SENTENCE_END.test(before));
        else counts[1] += Number(isCased && isLowerCase(token));
        this.tokens++;
      }
      before = token;
    }
    if (words.size > 5 * MAX_WORDS) dropRare(words, 2 * MAX_WORDS);
  }

  finish(): TextWords {
    dropRare(this.words, MAX_WORDS);
    return { tokens: this.tokens, words: this.words };
  }
}

export async function countWords(paths: readonly string[], onProgress: OnProgress): Promise<TextWords> {
  const counter = new WordCounter();
  for await (const texts of readTexts(paths)) {
    for (const line of texts.flatMap((text) => text.split('\n'))) counter.add(line);
    onProgress({ task: 'counting the words of the text', note: `${count(counter.tokens)} words` });
    if (counter.tokens >= MAX_TOKENS) break;
  }
  return counter.finish();
}
