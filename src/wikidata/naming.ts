import { nameCodes } from '../text/languages.js';
import { plainName } from '../text/names.js';
import { normalForm } from '../text/normal-form.js';
import type { Item } from './item.js';

const HUMAN = 5;

/** One name of one item. */
export interface Naming {
  key: string;
  item: number;
  text: string;
  /** As against an alias. */
  isLabel: boolean;
  /** Whether it is an English name that the item does not have in the language. */
  isBorrowed: boolean;
  /** Whether a bracketed qualifier was cut off it. */
  wasQualified: boolean;
  sitelinks: number;
  /** The item's statements, such as "P31:5 P106:82955". Items of one kind share this text, so it serves as a cache key. */
  types: string;
  /** The item's, in English, or else in the language. Empty if it has neither. */
  description: string;
  isDescribedInEnglish: boolean;
  /** The item's in the language, if `description` is not that one. */
  localDescription: string;
}

function typesOf({ instanceOf, subclassOf, traits }: Item): string {
  // An item with an occupation and no class is a person.
  const classes = instanceOf.length + subclassOf.length === 0 && traits.P106?.length ? [HUMAN] : instanceOf;
  const statements = [['P31', classes], ['P279', subclassOf], ...Object.entries(traits).sort()] as const;
  return statements.flatMap(([property, ids]) => ids.map((id) => `${property}:${id}`)).join(' ');
}

/** Gives an item's distinct names in a language, and then those in English: labels before aliases. */
export function namerFor(lang: string): (item: Item) => Naming[] {
  const languageCodes = nameCodes(lang);
  const sources = [languageCodes, languageCodes.includes('en') ? [] : ['en']];
  return (item) => {
    const namings: Naming[] = [];
    const { id, sitelinks, descriptions = {} } = item;
    const types = typesOf(item);
    const isDescribedInEnglish = 'en' in descriptions;
    const inLanguage = descriptions[languageCodes.find((code) => code in descriptions) ?? ''] ?? '';
    const description = descriptions.en ?? inLanguage;
    const localDescription = inLanguage === description ? '' : inLanguage;
    const add = (written: string | null | undefined, isLabel: boolean, isBorrowed: boolean): void => {
      if (!written) return;
      const text = plainName(written);
      const key = normalForm(text);
      if (!key || namings.some((other) => other.key === key)) return;
      const wasQualified = text !== written.trim();
      namings.push({
        key,
        item: id,
        text,
        isLabel,
        isBorrowed,
        wasQualified,
        sitelinks,
        types,
        description,
        isDescribedInEnglish,
        localDescription,
      });
    };
    for (const codes of sources) {
      for (const code of codes) add(item.names[code]?.[0], true, codes !== languageCodes);
      for (const code of codes)
        item.names[code]?.slice(1).forEach((alias) => add(alias, false, codes !== languageCodes));
    }
    return namings;
  };
}
