// Sentences with their entities marked.
import { detokenize } from '../corpus/document.js';
import type { Span } from '../corpus/tags.js';
import { directionOfLanguage, directionOfText, languageTagOf } from '../text/direction.js';
import { type Content, type Html, html } from './html.js';

/** The golden angle keeps neighbouring labels apart, however many there are. */
export const hueOf = (label: string, labels: readonly string[]): number =>
  Math.round(210 + 137.5 * labels.indexOf(label)) % 360;

/** A mark with no letter has no direction of its own. The style sheet says what the wrapper is for. */
function mark(text: string, label: string, labels: readonly string[]): Html {
  return html`<span class="entity"><mark ${/\p{L}/u.test(text) && html`dir="auto"`} style="--hue: ${hueOf(label, labels)}">${text}<small dir="ltr">${label}</small></mark></span>`;
}

/** The spans count tokens, are in order, and do not overlap. */
export function markedSentence(
  tokens: string[],
  spans: readonly Span[],
  labels: readonly string[],
  lang: string | undefined,
): Html {
  const { text, extents } = detokenize({ tokens, attributes: {} });
  const pieces: Content[] = [];
  let written = 0;
  for (const { start, end, label } of spans) {
    pieces.push(text.slice(written, extents[start]!.start));
    written = extents[end - 1]!.end;
    pieces.push(mark(text.slice(extents[start]!.start, written), label, labels));
  }
  const tag = languageTagOf(lang);
  return html`<p class="sample" ${tag && html`lang="${tag}"`} dir="${directionOfLanguage(lang) ?? directionOfText(text)}">${pieces}${text.slice(written)}</p>`;
}
