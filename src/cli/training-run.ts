import { forkStep } from '../../activities/fork-step.js';
import type { BuildRequest } from '../../workflows/contract.js';
import { prepareSplits } from '../corpus/splits.js';
import { requireGazetteer } from '../gazetteer/store.js';
import type { Trial } from '../model/trials.js';
import { findDev, requireTrainingCorpus } from '../service/home-files.js';
import { readSettings } from '../service/settings.js';
import { trainingSettingsFor } from '../service/training-plan.js';
import { type Invocation, useDevice } from './invocation.js';
import { showProgress, warn } from './terminal.js';

/** Checks the flags and the corpora of a command that trains. Each model is trained in a process of its own. */
export async function prepareTraining(
  invocation: Invocation,
  options: BuildRequest,
  readsGazetteer?: boolean,
): Promise<Trial> {
  const [{ home, onProgress }, { lang }] = [invocation, options];
  const fromHome = readSettings(home);
  const [settings, seed] = [trainingSettingsFor(home, fromHome, options), options.seed ?? fromHome.seed];
  const corpus = options.train ?? requireTrainingCorpus(home, lang);
  const splits = await prepareSplits(invocation, corpus, options.dev ?? findDev(home, lang, corpus), seed);
  const gazetteer = (readsGazetteer ?? settings.strategy !== 'baseline') ? requireGazetteer(home, lang) : undefined;
  warn(splits.warnings);
  useDevice(invocation);
  return {
    home,
    onProgress,
    request: { lang, train: splits.train, gazetteer, settings, seed },
    dev: splits.dev,
    train: (input) => forkStep({ step: 'trainModel', home, input }, showProgress) as ReturnType<Trial['train']>,
  };
}
