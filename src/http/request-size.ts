import { sum } from '../platform/collections.js';

/** A longer body is not even parsed by the server's own process. Matching this much is quick, unless by sound. */
export const LONGEST_SHORT_BODY = 2 ** 13;
/** In the unit of `workOf`, for a model and for matching by sound: a few sentences. */
export const MOST_SHORT_WORK = 2 ** 9;
/** To link. */
export const MOST_SHORT_SPANS = 16;
/** Even an empty text takes a model about as long as this many characters do. */
const WORK_PER_TEXT = 16;

/** How long texts take, in characters. */
export const workOf = (texts: readonly string[]): number => sum(texts.map(({ length }) => length + WORK_PER_TEXT));
