import { readMappingsFile } from '../gazetteer/classes/priors.js';
import { baseLanguage } from '../text/languages.js';
import type { EncoderSettings, RequestedSettings, TrainingSettings } from './settings.js';

interface Row extends Omit<EncoderSettings, 'encoder'> {
  encoder?: string;
  when?: { languages?: string[]; lowerCase?: boolean; minutes?: number };
}

/** Completes the settings from mappings/encoders.yaml. Those that the user or the preset gave stay. */
export function withEncoder(
  requested: RequestedSettings,
  corpus: { lang: string; lowerCase: boolean },
): TrainingSettings {
  const suits = ({ when: { languages, lowerCase = corpus.lowerCase, minutes = 0 } = {} }: Row): boolean =>
    (languages?.includes(baseLanguage(corpus.lang)) ?? true) &&
    lowerCase === corpus.lowerCase &&
    (requested.minutes ?? Infinity) >= minutes;
  const isNamed = ({ encoder }: Row): boolean => encoder === undefined || encoder === requested.encoder;
  const rows = Object.values(readMappingsFile<Row>('encoders.yaml'));
  const { when, ...row } = rows.find(requested.encoder === undefined ? suits : isNamed)!;
  return { ...row, ...requested, encoder: requested.encoder ?? row.encoder! };
}
