/* What stands in raw text without being a part of it. Each is a pattern's source, for the `u` and `v` flags. */

const TAG = '<\\/?[a-z][a-z\\d:\\-]{0,30}(?:\\s[^<>]{0,500})?\\/?>';
/** As Wikipedia and papers mark their notes: [1]. */
export const FOOTNOTE = '\\[\\d{1,3}\\]';
/** HTML's references to spaces and punctuation. Those to letters are left as they are. */
export const REFERENCE = '&(?:amp|nbsp|quot|apos|[lg]t|[mn]dash|[lr][sd]quo|hellip|#3[49]|#160|#x27);';
export const MARKUP = `${TAG}|${FOOTNOTE}|${REFERENCE}`;

const WHOLE_MARKUP = new RegExp(`^(?:${MARKUP})$`, 'u');
const BLOCK_TAG =
  /^<\/?(?:p|div|br|hr|h[1-6]|li|[dou]l|d[dt]|t[dhr]|table|title|section|article|blockquote|pre|caption|option)[\s/>]/;

export const isMarkup = (token: string): boolean => WHOLE_MARKUP.test(token);

/** Whether a browser would begin a new line at it. */
export const isBlockTag = (markup: string): boolean => BLOCK_TAG.test(markup);
