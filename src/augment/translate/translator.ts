export interface LanguagePair {
  from: string;
  to: string;
}

export interface Answer {
  text: string;
  /** The engine knows that this is no whole translation. */
  isGarbled?: boolean;
}

/** An engine that is ready for one pair of languages. */
export interface Translator {
  /** One answer for each text. */
  translate(texts: string[]): Promise<Answer[]>;
  close?(): Promise<void>;
}
