import { cutStart, type Rules } from './rules.js';
import { isLatin, romanized, spokenPieces } from './sound.js';

/** How a name's last syllable closes. ㄹ counts as a consonant before every ending but (으)로. */
type Final = 'vowel' | 'rieul' | 'consonant';

/** The form after a consonant, the form after a vowel, and what may follow either in the same word. */
type Pair = [closed: string, open: string, tails?: string];

const PAIRS: Pair[] = [
  ['은', '는', '요|커녕'],
  ['이', '가'],
  ['을', '를'],
  ['과', '와', '의|는|도|만|를'],
  ['으로', '로', '(?:서|써|부터)?(?:는|도|의|만)?'],
  ['이에요', '예요'],
  ['이에요', '에요'],
  ['이었', '였', '.+'],
  ['이어', '여', '서|도|야'],
  ['이랑', '랑', '은|도|의|만'],
  ['이라', '라', '는|고|고도|고는|면|서|도|던데|니'],
  ...'나 나마 란 야 며 고 면 든 든지 던 다 지 죠 니 냐 네 래 요'.split(' ').map((open): Pair => [`이${open}`, open]),
];

/** Translators who cannot see the name write both forms: 은(는), (은)는, 은/는, (으)로. */
function spellingsOf(closed: string, open: string): string {
  const both = (one: string, other: string): string[] => [`${one}(${other})`, `(${one})${other}`, `${one}/${other}`];
  const optional = closed.slice(1) === open ? [`(${closed[0]})${open}`] : [];
  return [...both(closed, open), ...both(open, closed), ...optional, closed, open].join('|').replace(/[()]/g, '\\$&');
}

const ALTERNATING = PAIRS.map(([closed, open, tails = '']) => ({
  closed,
  // 에요 is a common misspelling of 예요.
  open: open === '에요' ? '예요' : open,
  pattern: new RegExp(`^(?:${spellingsOf(closed, open)})(${tails.replace('.+', '[가-힣]+')}|)(?![\\p{L}\\p{M}])`, 'u'),
}));

const FIXED =
  /^(?:(?:의|에|에서|에게|에게서|한테|한테서|께|께서|부터|까지|보다|처럼|만큼|하고|마다|조차|밖에|만|도)(?:는|은|도|의|만)?|인|인가|인가요|인지|일까|일까요|입니다|입니까)$/;

/** 영 일 이 삼 사 오 육 칠 팔 구. A last 0 may also be 십, 백, 천 or 만, which all close on a consonant. */
const finalOfNumber = (digits: string): Final =>
  /[178]$/.test(digits) ? 'rieul' : /[036]$/.test(digits) ? 'consonant' : 'vowel';

/** 엘, 알, 엠 and 엔 are the only letter names that close. */
const finalOfLetters = (letters: string): Final =>
  /[lr]$/.test(letters) ? 'rieul' : /[mn]$/.test(letters) ? 'consonant' : 'vowel';

function finalOfForeign(word: string): Final {
  const letters = romanized(word);
  // Latin names are mostly English, with its silent e: 구글, 아이폰.
  const sound = isLatin(word) && /e$/i.test(word) ? letters.replace(/(?<=[^aeiou]l|[aeiouy][lmn])e$/, '') : letters;
  if (/l$/.test(sound)) return 'rieul';
  // A stop closes the syllable after a short vowel (틱톡, 페이스북), and otherwise gets one of its own (마이크로소프트).
  return /(?:[mn]|ng|(?:(?<![aeiou])[aeiou]|oo)(?:ck|[bckpt]))$/.test(sound) ? 'consonant' : 'vowel';
}

function finalOf(name: string): Final | undefined {
  const last = spokenPieces(name).at(-1);
  if (!last) return undefined;
  if (last.readAs === 'number') return finalOfNumber(last.text);
  if (/[가-힣]$/.test(last.text)) {
    // Syllables are encoded in runs of 28, one for each final: none is the first and ㄹ the ninth.
    const final = (last.text.charCodeAt(last.text.length - 1) - 0xac00) % 28;
    return final === 0 ? 'vowel' : final === 8 ? 'rieul' : 'consonant';
  }
  // The A of 시리즈A is a letter.
  const foreign = spokenPieces(last.text.replace(/.*[가-힣]/, '')).at(-1) ?? last;
  return foreign.readAs === 'letters' ? finalOfLetters(romanized(foreign.text)) : finalOfForeign(foreign.text);
}

export const KOREAN: Rules = {
  agree(before, name, text) {
    const final = finalOf(name);
    // The longest reading wins, so that 이(가) is not taken for 이.
    const [found] = ALTERNATING.flatMap(({ pattern, ...forms }) => {
      const match = pattern.exec(text);
      return match ? [{ ...forms, length: match[0].length, tail: match[1]! }] : [];
    }).sort((one, other) => other.length - one.length);
    if (!found || !final) {
      const [ending, after] = cutStart(text, /^[\p{L}\p{M}]+/u);
      return { before, ending, after };
    }
    const isOpen = final === 'vowel' || (final === 'rieul' && found.open === '로');
    return { before, ending: (isOpen ? found.open : found.closed) + found.tail, after: text.slice(found.length) };
  },
  isEnding: (token) => FIXED.test(token) || ALTERNATING.some(({ pattern }) => pattern.exec(token)?.[0] === token),
};
