import { isLatin, romanized, type Spoken, spokenPieces } from './sound.js';

const UNITS = 'sıfır bir iki üç dört beş altı yedi sekiz dokuz'.split(' ');
const TENS = 'sıfır on yirmi otuz kırk elli altmış yetmiş seksen doksan'.split(' ');
const LETTER_NAMES: Record<string, string> = { q: 'kü', x: 'iks' };

/** Acronyms that are still spelled out when a corpus has lower-cased them. */
const ACRONYMS = /^(?:ab|abd|akp|aöf|ntv|atv|thy|ösym|nba|ibm|amd|usb)$/;
/** Three capitals that make a syllable are read as one: YÖK, MİT. */
const SYLLABLE = /^[^aeıioöuü][aeıioöuü][^aeıioöuü]$/;

/** Loans whose last consonant is palatal, so that front vowels follow a back one: Kemal'in. */
const PALATAL = new RegExp(
  '^(?:kemal|cemal|celal|bilal|hilal|iclal|nihal|zuhal|meral|ikbal|hayal|istiklal|istikbal|saat|dikkat|hakikat|' +
    'seyahat|kalp|harf|alp|gol|rol|alkol|petrol|kontrol|protokol|parasetamol|festival|terminal|general|metal|' +
    'dijital|sosyal|kristal|sinyal|mineral|santral|real|arsenal|liverpool|seul|resul|usul)$',
);

/** Endings follow the sound of a foreign name, not its spelling: Google'ın, Facebook'ta, Sony'nin. */
const RESPELLINGS: [RegExp, string][] = [
  [/(?<=[gpct])le$/, 'ıl'],
  [/(?<=phon|tub|chrom|stor|ston|hom|offic|servic)e$/, ''],
  [/oo/, 'u'],
  [/ee/, 'i'],
  [/ify$/, 'ifay'],
  [/(?<![aeıioöuü])y(?![aeıioöuü])/, 'i'],
  [/[cqx]$/, 'k'],
];

/** Heads of compound names, whose last vowel is a possessive. Their shape does not tell them from Ali or Aksu. */
const HEADS = new Set(
  (
    'gölü nehri çayı denizi körfezi barajı kanalı parkı meydanı bulvarı yolu tüneli limanı havalimanı havaalanı ' +
    'garı istasyonu stadı stadyumu salonu sarayı köşkü kasrı hanı hamamı anıtı camii manastırı katedrali oteli evi ' +
    'merkezi köyü kenti şehri ili eyaleti cumhuriyeti devleti kulübü takımı grubu kurumu kurulu örgütü vakfı ' +
    'okulu koleji meclisi konseyi hareketi şirketi holdingi ajansı kanyonu ormanı çölü burnu savaşı ödülü ligi ' +
    'kitabı oyunu filmi romanı destanı marşı günü suyu peyniri kebabı tozu unu sosu reçeli ilacı aracı telefonu'
  ).split(' '),
);
const POSSESSIVE_SHAPE = /..(?:[aı]sı|[ei]si|[ou]su|[öü]sü|ları|leri)$|ğ[ıiuü]$/;
const ONE_WORD_COMPOUND = /.(?:oğlu|adası|önü|düzü|burnu|yolları|bankası)$/;

function numberWord(digits: string): string {
  const [, digit, zeros = ''] = /([1-9])(0*)$/.exec(digits) ?? [];
  if (zeros.length < 2) return (zeros ? TENS : UNITS)[Number(digit ?? 0)]!;
  return zeros.length === 2 ? 'yüz' : zeros.length < 6 ? 'bin' : zeros.length < 9 ? 'milyon' : 'milyar';
}

/** Small letters of the Turkish alphabet. */
function lowered(word: string): string {
  if (!isLatin(word)) return romanized(word).replace(/sh$/, 'ş');
  // A capital I is dotless in AYDIN, but not in BERLIN.
  const dotted = /[AOUÇĞİÖŞÜçğıöşü]/.test(word) ? word : word.replaceAll('I', 'i');
  return dotted
    .toLocaleLowerCase('tr')
    .replace(/ä/g, 'e')
    .replace(/ø/g, 'ö')
    .replace(/ć/g, 'ç')
    .replace(/š/g, 'ş')
    .replace(/[^a-zçğıöşü]/gu, romanized);
}

function saidAs({ readAs, text }: Spoken): string {
  if (readAs === 'number') return numberWord(text);
  const word = lowered(text);
  if (ACRONYMS.test(word) || (readAs === 'letters' && !(SYLLABLE.test(word) && !word.endsWith('y')))) {
    const letter = word.slice(-1);
    return LETTER_NAMES[letter] ?? (/[aeıioöuü]/.test(letter) ? letter : `${letter}e`);
  }
  if (PALATAL.test(word)) return word.replace(/[aou](?=[^aeiou]+$)/, (vowel) => (vowel === 'a' ? 'e' : 'ü'));
  return RESPELLINGS.reduce((sound, [spelling, said]) => sound.replace(spelling, said), word);
}

/** How a name ends, in Turkish spelling, and whether it ends in a possessive. */
export function stemOf(name: string): { sound: string; possessed: boolean } | undefined {
  const pieces = spokenPieces(name);
  const last = pieces.at(-1);
  if (!last) return undefined;
  const word = last.readAs === 'number' || !isLatin(last.text) ? '' : lowered(last.text);
  const isHead = pieces.length > 1 && (HEADS.has(word) || POSSESSIVE_SHAPE.test(word));
  return isHead || ONE_WORD_COMPOUND.test(word)
    ? { sound: word, possessed: true }
    : { sound: saidAs(last), possessed: false };
}
