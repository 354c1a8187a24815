// Seeded, invented English names. Their words follow a long-tailed law, as real ones do: a few are everywhere, so that
// names share prefixes and some collide, and new ones keep appearing however many names are drawn.

const list = (text) => text.split(' ');
const ONSETS = list('b br c ch cl d dr f fl g gr h j k l m n p pr r s sh st t th tr v w y z');
const VOWELS = list('a a a e e e i i o o u ai ea ie ou y');
const CODAS = ['', '', '', '', ...list('n r l s m t nd rt ck ng')];
const ENDINGS = ['', '', '', ...list('son ton er man ley ford a o ini berg ski ez')];
const COMMON = list(
  'the of love night last little black man world life story blue time city house dark war great star river king ' +
    'girl dream summer lost road fire moon heart secret golden wild shadow home day song red winter game light',
);
const PLACES = list('River Island Park Station County Castle Airport Church Valley Bridge School Township');
const FIRMS = list('Inc. Ltd Group Records Motors Bank Airlines Systems Holdings GmbH');
const GROUPS = list('F.C. United Party Band Orchestra Society University Association');
const ACCENTED = { a: 'á', e: 'é', o: 'ö', u: 'ü' };

const capital = (word) => word[0].toUpperCase() + word.slice(1);

/** The word of a rank, always the same. Common words are short. */
function wordOf(rank) {
  let state = rank + 1;
  const pick = (choices) => {
    state = Math.imul(state ^ (state >>> 15), 0x2c1b3c6d) + 0x9e3779b9;
    return choices[(state >>> 8) % choices.length];
  };
  let word = '';
  for (let left = rank < 300 ? 1 : rank < 300_000 ? 2 : 3; left > 0; left--)
    word += pick(ONSETS) + pick(VOWELS) + pick(CODAS);
  if (rank % 23 === 22) word = word.replace(/[aeou]/, (vowel) => ACCENTED[vowel]);
  return capital(word + pick(ENDINGS));
}

/**
 * Makes a function from a label (PER, LOC, CORP, GRP, CW or PROD) to an item's names: its label, then its aliases.
 * Any other label gives a common noun. `random` returns numbers from 0 up to 1.
 */
export function nameGenerator(random) {
  const below = (limit) => Math.floor(random() * limit);
  const pick = (choices) => choices[below(choices.length)];
  const word = (vocabulary = 5e6) => wordOf(Math.floor(vocabulary ** (random() ** 0.8)));
  const some = (most, make) => Array.from({ length: 1 + below(most) }, make).join(' ');
  const initials = (name) => name.replace(/(\S)\S* ?/g, '$1').toUpperCase();
  const organisation = (kinds) => {
    const short = some(2, () => word());
    const name = `${short} ${pick(kinds)}`;
    return [name, short, initials(name)];
  };
  const kinds = {
    PER() {
      const [given, middle, family] = [word(20_000), word(20_000), word()];
      return [`${given} ${family}`, `${given} ${middle} ${family}`, `${given[0]}. ${family}`];
    },
    LOC() {
      const name = random() < 0.5 ? word() : `${word()} ${pick(PLACES)}`;
      return [name, `${name}, ${word(2000)}`];
    },
    CORP: () => organisation(FIRMS),
    GRP: () => organisation(GROUPS),
    CW() {
      const title = `${capital(pick(COMMON))} ${some(4, () => (random() < 0.6 ? pick(COMMON) : word()))}`;
      return [title, `${title} (${1920 + below(106)} film)`, `${title}: ${word()}`];
    },
    PROD() {
      const model = `${pick([word(), initials(`${word()} ${word()}`)])}${pick([' ', '-'])}${1 + below(900)}`;
      return [`${word(5000)} ${model}`, model];
    },
  };
  const noun = () => [some(2, () => word().toLowerCase())];
  return (label) => (kinds[label] ?? noun)().filter((_, place) => place === 0 || random() < 0.25);
}
