/** Gazetteers and models record this; raise it with any change to `normalForm`. */
export const NORMAL_FORM_VERSION = 1;

const IGNORED = /[\p{P}\p{Z}\p{Cc}\p{Cf}\p{Variation_Selector}]/gu;

/**
 * The key under which a name is stored and matched: no case, spaces, punctuation or invisible characters.
 * It works character by character, so a text has the same key however it is cut into tokens.
 */
export function normalForm(text: string): string {
  return (
    text
      .normalize('NFKC')
      .toLowerCase()
      .replace(IGNORED, '')
      // Lower-casing turns İ into i and a combining dot, and picks a form of sigma by its place in the word.
      .replace(/i\u0307+/g, 'i')
      .replaceAll('ς', 'σ')
  );
}

export function keyOfTokens(tokens: readonly string[]): string {
  return tokens.map(normalForm).join('');
}
