import { cutStart, type Rules } from './rules.js';

// NFC leaves য় as two characters.
const YA = 'য\u09BC';

/** The genitive and the locative after each kind of final, and what parts any other ending from it. */
const FORMS = {
  consonant: { genitive: 'ের', locative: 'ে', joint: '' },
  aa: { genitive: 'র', locative: YA, joint: '' },
  vowel: { genitive: 'র', locative: 'তে', joint: '' },
  glide: { genitive: `${YA}ের`, locative: `${YA}ে`, joint: '' },
  syllable: { genitive: `${YA}ের`, locative: 'তে', joint: '' },
  // ৎ and a hasanta would have to be respelled to take a vowel sign, and the name must stay as it is.
  closed: { genitive: '-এর', locative: '-এ', joint: '' },
  apart: { genitive: '-এর', locative: '-এ', joint: '-' },
};

const CONSONANT = '[ক-হ]\\u09BC?';
const ONE_SYLLABLE = `(?<![\\p{L}\\p{M}])(?:${CONSONANT}\\u09CD)*${CONSONANT}`;

/** The first that matches the end of a name decides. Other scripts, digits and punctuation match none. */
const FINALS = (
  [
    // An abbreviation with stops: বি.এন.পি
    ['\\.[\\p{L}\\p{M}]+', 'apart'],
    ['ৎ|\\u09CD[\\u200C\\u200D]?', 'closed'],
    [CONSONANT, 'consonant'],
    [`${ONE_SYLLABLE}\\u09BE`, 'glide'],
    [`${ONE_SYLLABLE}[\\u09BF-\\u09C3\\u09C7\\u09CB]`, 'syllable'],
    // The ও of টোকিও is a syllable of its own. That of মাও closes a diphthong, as a last ই or উ does.
    ['[\\u09BF\\u09C0\\u09C7ই]ও', 'vowel'],
    ['[ংইউওঐঔ\\u09C8\\u09CC]', 'glide'],
    ['[আ\\u09BE]', 'aa'],
    ['[অ-এ\\u09BF-\\u09CB]', 'vowel'],
  ] as const
).map(([final, kind]) => ({ final: new RegExp(`(?:${final})\\u0981?$`, 'u'), forms: FORMS[kind] }));

const ATTACHED = /^[\p{L}\p{M}]+/u;
// The last ও or ই is "too" or "only".
const ENDING = new RegExp(
  `^[-'’]?(?:(?<genitive>(?:(?:য\\u09BC|\\u09DF)?\\u09C7|এ)?র)|(?<locative>\\u09C7?তে|(?:য\\u09BC|\\u09DF)\\u09C7?|\\u09C7|এ)|` +
    `(?<fixed>কে|(?:টি|টা|গুলো|গুলি)(?:র|তে|কে|য\\u09BC)?))(?<emphasis>[ওই]?)(?![\\p{L}\\p{M}])`,
  'u',
);

export const BANGLA: Rules = {
  agree(before, name, text) {
    const match = ENDING.exec(text);
    if (!match) {
      const [ending, after] = cutStart(text, ATTACHED);
      return { before, ending, after };
    }
    const { genitive, fixed, emphasis } = match.groups!;
    const composed = name.normalize();
    const forms = FINALS.find(({ final }) => final.test(composed))?.forms ?? FORMS.apart;
    const ending = fixed ? forms.joint + fixed : genitive ? forms.genitive : forms.locative;
    return { before, ending: ending + emphasis, after: text.slice(match[0].length) };
  },
  isEnding: (token) => ENDING.exec(token)?.[0] === token,
};
