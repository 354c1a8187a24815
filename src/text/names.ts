/** A name without the bracketed qualifier that tells it from its namesakes: "Mercury (planet)" is written "Mercury". */
export function plainName(name: string): string {
  return name.replace(/(?<=\S)(?: +\([^()]*\)| *（[^（）]*）)$/u, '').trim();
}

/** With single spaces between its words, and its accents composed. */
export const tidyName = (name: string): string => name.trim().replace(/\s+/g, ' ').normalize();
