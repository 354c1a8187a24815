import type { BuildPlan, BuildRequest, EnsemblePlan } from '../../../activities/contracts/build.js';
import { checkEncoder } from '../../model/pretrained/hub.js';
import { presetEnsemble, PRESETS, type RequestedSettings } from '../../model/settings.js';
import { hashValue } from '../../platform/files.js';
import { folderOrName } from '../home-files.js';
import type { Settings } from '../settings.js';

/** The request overrides the settings, which override the preset. Given epochs or steps lift the preset's minutes. */
export function trainingSettingsFor(home: string, settings: Settings, request: BuildRequest): RequestedSettings {
  const preset = PRESETS[request.preset ?? settings.preset];
  const epochs = request.epochs ?? settings.training.epochs;
  const isLifted = epochs !== undefined || settings.training.maxSteps !== undefined;
  const base = { ...preset, ...(isLifted && { minutes: null }), ...settings.training };
  const { strategy = base.strategy, head = base.head, fusion = base.fusion, minutes = base.minutes } = request;
  const named = request.encoder ?? base.encoder;
  const encoder = named && folderOrName(home, named);
  if (encoder) checkEncoder(encoder);
  // A baseline fuses nothing, so it is the same model with either.
  return {
    ...base,
    strategy,
    head,
    fusion: strategy === 'baseline' ? 'concat' : fusion,
    epochs: epochs ?? preset.epochs,
    minutes,
    ...(encoder && { encoder }),
  };
}

/** An encoder, head or fusion that the request or `training` names narrows the preset's ensemble to that one. */
export function ensembleFor(home: string, settings: Settings, request: BuildRequest): EnsemblePlan {
  const { ensemble, training } = settings;
  const preset = presetEnsemble(request.preset ?? settings.preset, request.lang);
  const choices = <T>(asked?: T, listed?: T[], set?: T, defaults?: T[]): (T | undefined)[] =>
    asked ? [asked] : (listed ?? (set || !defaults ? [set] : defaults));
  const methods = choices(request.encoder, ensemble.encoders, training.encoder, preset.encoders).flatMap((encoder) =>
    choices(request.head, ensemble.heads, training.head, preset.heads).flatMap((head) =>
      choices(request.fusion, ensemble.fusions, training.fusion, preset.fusions).map((fusion) =>
        trainingSettingsFor(home, settings, { ...request, encoder, head, fusion }),
      ),
    ),
  );
  return {
    methods: [...new Map(methods.map((method) => [hashValue(method), method])).values()],
    folds: request.folds ?? ensemble.folds ?? preset.folds ?? 1,
  };
}

/** With no corpus there is nothing to fold. The request's minutes are for all the models, so an ensemble divides them. */
export function modelsFor(
  home: string,
  settings: Settings,
  request: BuildRequest,
  hasCorpus: boolean,
): Pick<BuildPlan, 'training' | 'ensemble'> {
  const folded = hasCorpus ? request : { ...request, folds: request.folds ?? settings.ensemble.folds ?? 1 };
  const { methods, folds } = ensembleFor(home, settings, folded);
  if (methods.length * folds === 1) return { training: methods[0]! };
  const minutes = request.minutes && request.minutes / (methods.length * folds + Number(request.text !== undefined));
  return {
    training: trainingSettingsFor(home, settings, { ...request, minutes }),
    ensemble: ensembleFor(home, settings, { ...folded, minutes }),
  };
}
