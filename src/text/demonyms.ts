// English adjectives of countries and continents. All strings are in the normal form.

const IRREGULAR = new Map(
  Object.entries({
    ...{ american: 'unitedstates', british: 'unitedkingdom', english: 'england', welsh: 'wales', irish: 'ireland' },
    ...{ scottish: 'scotland', french: 'france', dutch: 'netherlands', swiss: 'switzerland', spanish: 'spain' },
    ...{ portuguese: 'portugal', danish: 'denmark', norwegian: 'norway', finnish: 'finland', greek: 'greece' },
    ...{ belgian: 'belgium', cypriot: 'cyprus', thai: 'thailand', filipino: 'philippines', peruvian: 'peru' },
    ...{ soviet: 'sovietunion', saudi: 'saudiarabia', afghan: 'afghanistan', czech: 'czechrepublic' },
  }),
);

/** Each ending, and what the place may have in its stead: Germany, Italy, Canada, China, Poland, Iraq. */
const ENDINGS: [ending: string, replacements: string[]][] = [
  ['n', ['', 'ny', 'ne']],
  ['an', ['', 'o']],
  ['ian', ['', 'y', 'a', 'e']],
  ['ese', ['', 'a', 'on']],
  ['ish', ['and', 'en', 'ey']],
  ['i', ['']],
  ['ic', ['']],
];

/** The names that a place may have if this is its adjective. Most of them are no place's. */
export function placesOfDemonym(key: string): string[] {
  if (IRREGULAR.has(key)) return [IRREGULAR.get(key)!];
  return ENDINGS.flatMap(([ending, replacements]) =>
    key.length > ending.length + 2 && key.endsWith(ending)
      ? replacements.map((replacement) => key.slice(0, -ending.length) + replacement)
      : [],
  );
}
