import fc from 'fast-check';
import { expect, test } from 'vitest';
import { agree, isEnding } from '../src/text/agreement/index.js';

function fill(lang: string, template: string, name: string): string {
  const [left = '', right = ''] = template.split('_');
  const { before, ending, after } = agree(lang, left, name, right);
  return before + name + ending + after;
}

/** Each row is a template's text after the slot, then names, each with a + before the text that should follow it. */
const cases = (rows: string[][]) =>
  rows.flatMap(([written, ...filled]) =>
    filled.map((text) => [...text.normalize().split('+'), written] as [string, string, string]),
  );

test.each(
  cases([
    ['은', '서울+은', '제주+는', '부산+은', '기생충 (영화)+는', '맘마 미아!+는'],
    ['가', '손흥민+이', '아이유+가'],
    ['을 봤다', '기생충+을 봤다', '괴물+을 봤다', '마더+를 봤다'],
    ['와의', '일본+과의', '러시아+와의'],
    ['으로', '서울+로', '제주+로', '부산+으로', 'Google+로', '아이폰 11+로', '아이폰 13+으로'],
    ['로부터', '삼성+으로부터', '애플+로부터'],
    ['로는', '부산+으로는'],
    ['랑', '서울+이랑', '제주+랑'],
    ['이나', '제주+나'],
    ['란?', '김밥+이란?', '김치+란?'],
    ['라는', '김밥+이라는'],
    ['예요', '서울+이에요', '제주+예요'],
    ['이야', '제주+야'],
    ['였나요', '서울+이었나요', '제주+였나요'],
    ['은(는) 어디', '서울+은 어디', '제주+는 어디'],
    ['이(가)', '제주+가'],
    ['을/를', '제주+를'],
    ['(으)로', '부산+으로', '서울+로'],
    ['(이)라는', '제주+라는'],
    ['와(과)의', '부산+과의'],
    ['는', 'iPhone+은', 'Facebook+은', 'Microsoft+는', 'Nike+는', 'IBM+은', 'KBS+는', 'cnn+은', 'KTR+은', 'NASA+는'],
    ['는', 'Путин+은', 'Москва+는', '北京+은', '윈도우 10+은', '토이 스토리 2+는', '시리즈M+은'],
    ['에서', '제주+에서'],
    ['은행', '제주+은행'],
  ]),
)('Korean: %s%s from %s', (name, right, written) => expect(fill('ko', `_${written}`, name)).toBe(name + right));

test.each(
  cases([
    ["'in", "Ankara+'nın", "İzmir+'in", "İstanbul+'un", "Ürgüp+'ün", "Bolu+'nun", "Kemal+'in", "Mustafa Kemâl+'in"],
    ["'ya", "Ankara+'ya", "İzmir+'e", "Van Gölü+'ne", "Mehmet Ali+'ye", "Sezen Aksu+'ya", "Lionel Messi+'ye"],
    ['’nı', 'Bursa+’yı', 'Muş+’u', 'Ağrı Dağı+’nı'],
    ["'da", "Sinop+'ta", "Kilis+'te", "Ankara Üniversitesi+'nde", "Amerika Birleşik Devletleri+'nde", "Beyoğlu+'nda"],
    ["'ndeki", "Sivas+'taki", "Rize+'deki", "Topkapı Sarayı+'ndaki"],
    ["'ten", "Adana+'dan", "Tokat+'tan", "İş Bankası+'ndan"],
    ["'la", "Ayşe+'yle", "Murat+'la", "Van Gölü+'yle"],
    ["'dır", "Zeynep+'tir", "Ordu+'dur"],
    ["'lılar", "İzmir+'liler", "Bolu+'lular"],
    ["'larının", "Mercedes+'lerinin"],
    ["'dakilerden", "Kars+'takilerden", "Edirne+'dekilerden"],
    ["'daydı", "Ürgüp+'teydi"],
    ["'sında", "Golf+'unda"],
    ["'da", "i\u0307zmi\u0307r+'de", "AYDIN+'da", "BERLIN+'de", "TRT+'de", "abd+'de", "THY+'de", "NATO+'da", "YÖK+'te"],
    ["'da", "iPhone 4+'te", "Windows 10+'da", "Metro 2033+'te", "Blade Runner 2040+'ta", "Galatasaray 1000+'de"],
    ["'ın", "Google+'ın", "Facebook+'un", "Sony+'nin", "iPhone+'un", "Rocky II+'nin", "Mamma Mia!+'nın"],
    ["'de", "Москва+'da", "北京+'de", "Netflix+'te", "Zürich+'te"],
    [' mi', 'Ankara+ mı', 'Bolu+ mu', 'Ürgüp+ mü', 'Kemal+ mi'],
    ["'de midir?", "Bolu+'da mıdır?"],
    [' de mi geldi', 'Murat+ da mı geldi'],
    [' miydi', 'Ordu+ muydu'],
    [' milli takımı', 'Fransa+ milli takımı'],
    ["'gillerden", "Ali+'gillerden"],
  ]),
)('Turkish: %s%s from %s', (name, right, written) => expect(fill('tr', `_${written}`, name)).toBe(name + right));

test.each(
  cases([
    ['ের', 'ঢাকা+র', 'ভারত+ের', 'দিল্লি+র', 'মুম্বাই+য়ের', 'হংকং+য়ের', 'টোকিও+র', 'মাও+য়ের', 'চা+য়ের', 'নওগাঁ+র'],
    ['র', 'সত্যজিৎ+-এর', 'আহ্+-এর', 'Google+-এর', 'আইফোন ১২+-এর', 'বি.এন.পি+-এর', 'মোঃ+-এর', 'সত্যজিৎ রায়+ের'],
    ['-এর দাম', 'চাল+ের দাম', 'ঘি+য়ের দাম', 'বিবিসি+র দাম'],
    ['ে', 'ঢাকা+য়', 'ভারত+ে', 'দিল্লি+তে', 'দুবাই+য়ে', 'হংকং+য়ে', 'টোকিও+তে', 'চা+য়ে', 'Paris+-এ'],
    ['য়', 'সিলেট+ে'],
    ['\u09DF', 'সিলেট+ে'],
    ['তেও', 'খুলনা+য়ও'],
    ['-এ', 'মস্কো+তে'],
    ['কে', 'নজরুল+কে', 'Messi+-কে'],
    ['-টির', 'কলম+টির'],
    ['বাসী', 'ঢাকা+বাসী'],
  ]),
)('Bangla: %s%s from %s', (name, right, written) => expect(fill('bn', `_${written}`, name)).toBe(name + right));

test.each([
  ...['apple', 'iPhone', 'hourglass', 'MRI scanner', 'X-ray', '8-track', '18-wheeler', 'umbrella', 'Иван'].map(
    (name) => ['an', name],
  ),
  ...['pear', 'ukulele', 'USB stick', 'euro', 'one-piece', 'NASA probe', '110 film', 'McFlurry'].map((name) => [
    'a',
    name,
  ]),
])('English: %s %s', (article, name) => {
  for (const written of ['a', 'an']) expect(fill('en', `buy ${written} _`, name)).toBe(`buy ${article} ${name}`);
});

test.each([
  ['A _ costs', 'An egg costs'],
  ['vitamin A _', 'vitamin A egg'],
  ['pizza _', 'pizza egg'],
])('English changes only an article: %s', (template, text) => expect(fill('en', template, 'egg')).toBe(text));

test.each([
  ['en-GB', "'s age", "'s", ' age'],
  ['ko', '에서는 뭐', '에서는', ' 뭐'],
  ['ko', ' 은', '', ' 은'],
  ['tr', "'de kal", "'da", ' kal'],
  ['tr', "' dedi", '', "' dedi"],
  ['bn', 'ের বয়স', '-এর', ' বয়স'],
  ['zh', '是谁', '', '是谁'],
  ['de', 's Alter', '', 's Alter'],
])('%s parts the ending from %s', (lang, text, ending, after) =>
  expect(agree(lang, '', 'Ada', text)).toEqual({ before: '', ending, after }),
);

test.each([
  ['ko', '은 를 으로부터 에서는 의 이었다', '은행 서울'],
  ['tr', "'da ’nin 'lerinden", "da ' 'xyz"],
  ['bn', 'এর -এ কে টি', 'ঢাকা -'],
  ['en', "'s ’s", 's a'],
])('%s knows its endings', (lang, endings, others) => {
  expect(endings.split(' ').filter((token) => !isEnding(lang, token))).toEqual([]);
  expect([...others.split(' '), ''].filter((token) => isEnding(lang, token))).toEqual([]);
  expect(isEnding('zh', endings.split(' ')[0]!)).toBe(false);
});

const anyName = fc.string({
  unit: fc.constantFrom(...'aeIıİkTlsy019 .!서울제北и', 'i\u0307', ' Gölü', ...'কািওইংৎ্২', 'य'),
  maxLength: 8,
});

test.each([
  ['ko', ['은', '가', '(으)로', '와의', '이었다', '예요', '에서', '은행', '이(가)']],
  ['tr', ["'nın", "'e", '’ndaki', "'yla", "'lerinden", "'sı", "'sına", "'ydı", "'de mi", ' da mıydı', "'xyz"]],
  ['bn', ['ের', 'র', '-এর', 'তে', 'য়', '-এও', 'কে', 'টির', 'বাসী']],
  ['en', ["'s", 's']],
  ['zh', ['的']],
])('%s agrees once and for all, and only beside the slot', (lang, endings) =>
  fc.assert(
    fc.property(anyName, fc.constantFrom('', ...endings), fc.constantFrom('a ', 'an ', ''), (name, ending, article) => {
      const [start, end] = ["an egg'de 은 ", " x'de mi 은(는) ের"];
      const once = agree(lang, start + article, name, ending + end);
      expect(agree(lang, once.before, name, once.ending + once.after)).toEqual(once);
      expect([once.before.startsWith(start), once.after.endsWith(end)]).toEqual([true, true]);
    }),
    { seed: 1, numRuns: 500 },
  ),
);
