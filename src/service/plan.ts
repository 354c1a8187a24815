import { statSync } from 'node:fs';
import { join, resolve } from 'node:path';
import { z } from 'zod';
import { type BuildPlan, type BuildRequest, STOPS } from '../../workflows/contract.js';
import { checkEncoder, isFolder } from '../model/hub.js';
import { PRESET_NAMES, PRESETS, type TrainingSettings } from '../model/settings.js';
import { InputError } from '../platform/errors.js';
import { requireFile } from '../platform/files.js';
import { checkLanguage } from '../text/languages.js';
import { describeIndex } from '../wikidata/entity-index.js';
import type { LiveSettings } from '../wikidata/settings.js';
import { findDev, findDump, findTrainingCorpus, requireTrainingCorpus } from './home-files.js';
import { readSettings, type Settings } from './settings.js';

const path = z.string().min(1);
const requestSchema: z.ZodType<BuildRequest> = z.strictObject({
  lang: z.string(),
  train: path.optional(),
  dev: path.optional(),
  test: z.array(path).optional(),
  dump: path.optional(),
  preset: z.enum(PRESET_NAMES).optional(),
  encoder: path.optional(),
  epochs: z.int().positive().optional(),
  seed: z.int().nonnegative().optional(),
  until: z.enum(STOPS).optional(),
});

/** The preset, under the settings, under the request. Epochs that are asked for are not cut short by the preset's cap. */
export function trainingSettingsFor(
  home: string,
  settings: Settings,
  request: Pick<BuildRequest, 'preset' | 'encoder' | 'epochs'>,
): TrainingSettings {
  const preset = PRESETS[request.preset ?? settings.preset];
  const epochs = request.epochs ?? settings.training.epochs;
  const named = request.encoder ?? settings.training.encoder ?? preset.encoder;
  const encoder = isFolder(resolve(home, named)) ? resolve(home, named) : named;
  checkEncoder(encoder);
  return {
    ...preset,
    ...(epochs && { maxSteps: null }),
    ...settings.training,
    epochs: epochs ?? preset.epochs,
    encoder,
  };
}

/** Several processes read a build's files, so a pipe will not do. */
function lastingFile(home: string, name: string): string {
  const file = resolve(home, name);
  requireFile(file);
  if (statSync(file).isFile()) return file;
  throw new InputError({
    file,
    cause: 'this is a pipe or a device, and a build reads its input more than once',
    fix: 'save it as a file',
  });
}

/** Undefined if a dump has filled the index with this language, and so Wikidata need not be asked. */
function liveSettingsFor(home: string, lang: string, { wikidata }: Settings): LiveSettings | undefined {
  const indexed = describeIndex(home)?.languages;
  if (indexed?.includes(lang)) return undefined;
  const { dump, languages, contact, ...live } = wikidata;
  if (contact) return { ...live, contact };
  const lack = indexed ? `the entity index has no names in ${lang}` : 'no entity index yet';
  throw new InputError({
    file: join(home, 'wikigain.yaml'),
    cause: `there is no dump and ${lack}, and live Wikidata must be told how to reach you`,
    fix: 'add "wikidata: {contact: YOUR EMAIL ADDRESS}" to this file, or give a Wikidata JSON dump with --dump',
  });
}

/** Fills a request's gaps from the home folder, and checks all that can be checked at once. */
export function planBuild(home: string, input: unknown): BuildPlan {
  const { data: request, error } = requestSchema.safeParse(input);
  if (!request) {
    const { path: where, message } = error.issues[0]!;
    throw new InputError({
      cause: `the workflow's input is wrong (${[...where, message].join(': ')})`,
      fix: 'give an object such as {"lang": "bn"}',
    });
  }
  const [lang, settings] = [checkLanguage(request.lang), readSettings(home)];
  // A gazetteer can be made from the priors alone. All that comes after it needs a corpus.
  const corpus =
    request.train ?? (request.until === 'gazetteer' ? findTrainingCorpus : requireTrainingCorpus)(home, lang);
  const train = corpus && lastingFile(home, corpus);
  const dev = request.dev ?? findDev(home, lang, train);
  const dump = request.dump ?? settings.wikidata.dump ?? findDump(home);
  const plan: BuildPlan = {
    lang,
    train,
    dev: dev && lastingFile(home, dev),
    test: (request.test ?? []).map((file) => lastingFile(home, file)),
    dump: dump && lastingFile(home, dump),
    languages: [...settings.wikidata.languages, lang],
    gazetteer: settings.gazetteer,
    training: trainingSettingsFor(home, settings, request),
    seed: request.seed ?? settings.seed,
    until: request.until,
  };
  if (!train && !dev && plan.test.length > 0)
    throw new InputError({ cause: 'there are test sets, but no dev set', fix: 'name the first of them with --dev' });
  return dump ? plan : { ...plan, live: liveSettingsFor(home, lang, settings) };
}
