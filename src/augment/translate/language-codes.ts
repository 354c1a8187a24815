/** Reads `de`, `deu` and `deu_Latn` alike, and adds the usual script. Some of Wikidata's codes are not BCP 47. */
export function localeOf(code: string): Intl.Locale | undefined {
  try {
    return new Intl.Locale(code.replace('_', '-')).maximize();
  } catch {
    return undefined;
  }
}

export function isSameLanguage(a: string, b: string): boolean {
  return (localeOf(a)?.language ?? a) === (localeOf(b)?.language ?? b);
}

/** An engine's own code for a language. */
export function matchCode(lang: string, codes: readonly string[]): string | undefined {
  const same = codes.filter((code) => isSameLanguage(code, lang));
  return (
    same.find((code) => code.toLowerCase() === lang) ??
    same.find((code) => localeOf(code)?.script === localeOf(lang)?.script) ??
    same[0]
  );
}

export function englishName(lang: string): string {
  return (localeOf(lang) && new Intl.DisplayNames('en', { type: 'language' }).of(lang)) ?? lang;
}
