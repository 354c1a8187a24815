/** Common abbreviations that stand before or inside names. */
const BY_LANGUAGE = {
  en: 'mr mrs ms mx dr prof st mt ft jr sr rev hon gov sen rep pres gen col lt sgt capt cpt maj adm cmdr inc ltd corp co bros ave blvd rd dept univ vs feat approx',
  de: 'hr fr dipl ing bzw ca evtl ggf usw vgl geb gebr sog str',
  fr: 'mme mlle mgr ste cie',
  es: 'sra srta dra dña avda sta sto lic',
  it: 'sig dott avv',
  nl: 'dhr mevr drs mw',
  tr: 'doç cad mah sok',
  pl: 'ul św im',
  ru: 'ул пр св проф акад гг вв оз пос обл тов',
};

/** In lower case, with their full stops. */
export const ABBREVIATIONS: ReadonlySet<string> = new Set(
  Object.values(BY_LANGUAGE).flatMap((words) => words.split(' ').map((word) => `${word}.`)),
);
