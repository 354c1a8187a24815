import { scriptOf } from '../../text/scripts.js';
import type { Naming } from '../../wikidata/naming.js';
import { RULES } from './denoise.js';
import { scoreName, candidatesOf, usableNamings, type ScoredLabel } from './score-name.js';
import type { FittedParameters } from './fit-parameters.js';
import type { Mapping } from '../classes/mapping.js';
import { MeaningTally } from '../classes/meanings.js';
import { NO_LABEL } from '../classes/overrides.js';
import { countEffect, type RuleEffect } from './rule-effects.js';
import type { SoundWriter } from '../match/sound/writer.js';
import { isKind, type Type } from '../classes/types.js';
import type { GazetteerWriter } from '../store/writer.js';

/** A name is written into new sentences only if its item's classes make its label at least this likely. */
const TYPICAL_CHANCE = 0.5;
/** A sound match adds its own uncertainty, so less likely classes are not matched by sound. */
const MIN_SOUND_CHANCE = 0.15;

const itemsOf = (namings: readonly Naming[]): number[] => namings.map(({ item }) => item);

/** Takes names one at a time, and writes those that are kept. */
export class Expansion {
  readonly effects = new Map<string, RuleEffect>();
  readonly meanings: MeaningTally;
  /** Names of the training text that were dropped. */
  readonly dropped: string[] = [];
  /** The types of the senses that were written. */
  readonly types = new Set<Type>();

  constructor(
    private readonly mapping: Mapping,
    private readonly parameters: FittedParameters,
    private readonly writer: GazetteerWriter,
    private readonly sounds: SoundWriter | undefined,
  ) {
    this.meanings = new MeaningTally(parameters.labels);
  }

  /** `written` is how the corpus spells a name that Wikidata lacks. */
  add(key: string, all: readonly Naming[], written = key): void {
    if (this.sounds && scriptOf(key) === 'Latin') this.addSounds(this.sounds, all);
    const namings = usableNamings(all, this.parameters);
    if (namings.length === 0 && all.length > 0) return;

    const usage = this.parameters.names.get(key);
    const scoredLabels = scoreName(key, namings, this.mapping, this.parameters);
    const kept = scoredLabels.filter(({ rule }) => !rule);
    for (const scored of kept) this.addEntry(key, scored, namings[0], written);
    if (kept.length > 0) {
      const wasQualified = ({ namings }: ScoredLabel): boolean =>
        namings.length > 0 && namings.every((naming) => naming.wasQualified);
      if (kept.every(wasQualified)) countEffect(this.effects, RULES.qualifier, usage);
      return;
    }
    const rule = scoredLabels[0]?.rule ?? namings.map(({ types }) => this.mapping.kindOf(types).noise).find(Boolean);
    if (rule) countEffect(this.effects, rule, usage);
    if (usage && rule) this.dropped.push(key);
  }

  private addEntry(
    key: string,
    { label, namings, by, singleUse, conditions }: ScoredLabel,
    namesake: Naming | undefined,
    written: string,
  ): void {
    const index = this.parameters.labels.indexOf(label);
    const typical = namings.find(
      (naming) =>
        naming.isLabel &&
        !naming.isBorrowed &&
        (by === 'override' || this.mapping.kindOfItem(naming).chances[index]! > TYPICAL_CHANCE),
    );
    const shown = typical ?? namings.find(({ isBorrowed }) => !isBorrowed) ?? namings[0] ?? namesake;
    const main = typical ?? namings[0];
    const kind = main && this.mapping.kindOfItem(main);
    const sense = main && { item: main.item, types: kind!.types.filter(isKind) };
    const scopeMatch = kind?.scopeMatch?.label === label ? kind.scopeMatch : undefined;
    this.meanings.count(label, kind?.override?.type ?? scopeMatch?.criterion ?? kind?.types[0], typical);
    for (const type of sense?.types ?? []) this.types.add(type);
    this.writer.add({
      key,
      label,
      name: shown?.text ?? written,
      items: itemsOf(namings),
      typical: typical !== undefined,
      how: shown?.isBorrowed ? 'borrowed' : 'name',
      singleUse,
      conditions,
      sense,
    });
  }

  private addSounds(sounds: SoundWriter, namings: readonly Naming[]): void {
    const add = (fitting: Naming[], label: string, chance: number): void => {
      const { text, isLabel, sitelinks } = fitting[0]!;
      sounds.add({ text, isLabel, sitelinks, label, chance, items: itemsOf(fitting) });
    };
    for (const { namings: fitting, label, chance } of candidatesOf(this.mapping, namings))
      if (chance >= MIN_SOUND_CHANCE) add(fitting, label, chance);
    for (const naming of namings) {
      const label = this.mapping.kindOf(naming.types).override?.label ?? NO_LABEL;
      if (label !== NO_LABEL) add([naming], label, 1);
    }
  }
}
