import type { Span } from '../../corpus/tags.js';
import { leftmostLongest, likeliestMatches } from '../../gazetteer/match/matcher.js';
import type { Gazetteer } from '../../gazetteer/store/gazetteer.js';
import type { Tagger } from '../../model/inference/tagger.js';
import type { TextStyle } from '../../text/tokens.js';
import type { Splitter } from '../unlabelled/sentences.js';

export interface Labelled {
  spans: Span[];
  /** How much there is for an annotator to check. It adds up over a sentence's parts. */
  uncertainty: number;
}

export interface Labeller extends Splitter {
  label(sentences: readonly string[][]): Promise<Labelled[]>;
}

export function modelLabeller(tagger: Tagger): Labeller {
  return {
    style: tagger.card.style,
    matchText: tagger.matchText,
    label: async (sentences) =>
      (await tagger.predict(sentences)).map(({ spans, probability }) => ({
        spans,
        uncertainty: -Math.log(Math.max(probability(), Number.MIN_VALUE)),
      })),
  };
}

/** Any match may be wrong, so each counts as uncertain. */
export function gazetteerLabeller({ match, matchText }: Gazetteer, style: TextStyle): Labeller {
  function label(tokens: string[]): Labelled {
    const matches = match(tokens);
    return { spans: likeliestMatches(matches), uncertainty: leftmostLongest(matches).length };
  }
  return { style, matchText, label: (sentences) => Promise.resolve(sentences.map(label)) };
}
