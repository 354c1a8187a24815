import type { Pattern } from '../template.js';
import { isSameLanguage, localeOf } from './language-codes.js';

const ENGLISH_QUESTION =
  /^(?:(?:who|whose|what|when|where|why|which|how)\b(?! to\b)|(?:is|are|was|were|can|could|do|does|did|has|have|should|will|would) )/i;
const CLOSING_MARKS = /[\s.?!:;。？！؟।۔]+$/u;

/** Models learn from sentences: t5-small reads "who sings X1" as a relative clause, and "Who sings X1?" rightly. */
export function asSentence(query: string, lang: string): string {
  const text = query.trim();
  const needsMark = isSameLanguage(lang, 'en') && ENGLISH_QUESTION.test(text) && !CLOSING_MARKS.test(text);
  return (
    text.replace(/^\p{Ll}/u, (first) => first.toLocaleUpperCase(localeOf(lang)?.language)) + (needsMark ? '?' : '')
  );
}

/** Takes from a translation the capitals and closing marks that its source lacks. */
export function inStyleOf(source: Pattern, { pieces, slots }: Pattern, lang: string): Pattern {
  let styled = pieces.map((piece) => piece.replace(/\s+/g, ' '));
  if (!/\p{Lu}/u.test(source.pieces.join(''))) {
    styled = styled.map((piece) => piece.toLocaleLowerCase(localeOf(lang)?.language));
  }
  if (!CLOSING_MARKS.test(source.pieces.at(-1)!.trimEnd())) {
    styled = styled.with(-1, styled.at(-1)!.replace(CLOSING_MARKS, '')).map((piece) => piece.replace(/[¿¡]/g, ''));
  }
  return { pieces: styled, slots };
}
