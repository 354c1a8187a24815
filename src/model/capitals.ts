import type { SubWordTokenizer } from './sub-words.js';

/**
 * A cased tagger finds next to nothing in lower-case text. Its own vocabulary tells which words are usually
 * capitalised: that form has fewer pieces, or an earlier one, since vocabularies are in order of frequency.
 */
export async function withCapitals(sentences: readonly string[][], tokenizer: SubWordTokenizer): Promise<string[][]> {
  const words = [...new Set(sentences.flat())];
  const forms = words.map((word) => [word, word.replace(/^./u, (first) => first.toUpperCase()), word.toUpperCase()]);
  const usual = new Map(
    (await tokenizer.split(forms)).map(([lower, title, upper], place) => {
      const isCommoner = (a: number[], b: number[]): boolean =>
        a.length < b.length || (a.length === 1 && b.length === 1 && a[0]! < b[0]!);
      // A word that is in pieces either way is rare, as names are.
      const isTitle = isCommoner(title!, lower!) || (title!.length > 1 && title!.length === lower!.length);
      const isUpper = words[place]!.length > 1 && upper!.length === 1 && isCommoner(upper!, isTitle ? title! : lower!);
      return [words[place]!, forms[place]![isUpper ? 2 : Number(isTitle)]!];
    }),
  );
  return sentences.map((tokens) =>
    tokens.some((token) => token !== token.toLowerCase()) ? tokens : tokens.map((token) => usual.get(token)!),
  );
}
