import type { ModelSource } from '../../model/inference/model-cache.js';
import type { Outcome } from '../../platform/outcome.js';
import type { GazetteerSource } from '../registry.js';
import type { TextRoute } from '../text-body.js';

/** What the server needs to know of a body that it has not parsed. */
export interface BodySummary {
  lang: string | undefined;
  texts: number;
}

/** What a request is to be answered from. */
export type Assignment = { lang: string; warning: string | undefined } & (
  { gazetteer: GazetteerSource } | { model: ModelSource }
);

/** How a request ended, unless it failed. `fault` is why the model did not open, if the one before it was used. */
export type Ending = { fault: string | undefined } | { status: number; refusal: string } | { isCancelled: true };

/** The server sends a body, and when it has the summary, an assignment. It may cancel at any time. */
export type ToChild = { id: number } & (
  { route: TextRoute; body: Buffer } | { assignment: Assignment } | { cancel: true }
);

/** The child sends a summary, the response in chunks, and always an outcome, whose result is an `Ending`. */
export type ToServer = { id: number } & (
  { summary: BodySummary; openStamps: string[] } | { chunk: Buffer } | { outcome: Outcome }
);
