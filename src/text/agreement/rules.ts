/** A template's text on either side of a name: `before + name + ending + after` is the whole. */
export interface Agreed {
  before: string;
  /** The bound ending on the name, or '' if there is none. */
  ending: string;
  after: string;
}

/** How one language fits the text around a name to it. */
export interface Rules {
  agree(before: string, name: string, after: string): Agreed;
  isEnding(token: string): boolean;
}

/** Cuts a text after the match of a pattern that is anchored at its start. */
export function cutStart(text: string, start: RegExp): [head: string, rest: string] {
  const head = start.exec(text)?.[0] ?? '';
  return [head, text.slice(head.length)];
}
