import type { Command } from 'commander';
import type { BuildRequest } from '../../activities/contracts/build.js';
import { withLocalActivities } from '../../activities/local.js';
import type { StepActivities } from '../../activities/steps.js';
import { foldRequests } from '../../workflows/folds.js';
import { requireGazetteer } from '../gazetteer/store/gazetteer.js';
import type { ModelRequest } from '../model/build.js';
import type { Trial } from '../model/trials.js';
import { findDev, requireTrainingCorpus, resolveCorpus } from '../service/home-files.js';
import { trainingSettingsFor } from '../service/plans/training.js';
import { readSettings } from '../service/settings.js';
import { checkCorpora, layoutFlags } from './corpus-options.js';
import { invocationOf, useDevice } from './invocation.js';
import { log, showProgress } from './terminal.js';

async function trainFolds(activities: StepActivities, request: ModelRequest, count = 1): ReturnType<Trial['train']> {
  const members = [];
  for (const member of foldRequests(request, count)) {
    if (member.fold) log(`fold ${member.fold.index + 1} of ${count}`);
    members.push(await activities.trainModel(member));
  }
  return { members, model: count > 1 ? await activities.buildEnsemble(members) : members[0]! };
}

/** Checks the flags and the corpora of a command that trains, and then runs `use`. */
export async function withTrial<T>(
  command: Command,
  options: BuildRequest & { readsGazetteer?: boolean },
  use: (trial: Trial) => Promise<T>,
): Promise<T> {
  const invocation = invocationOf(command);
  const { home, onProgress } = invocation;
  const { lang, readsGazetteer } = options;
  const homeSettings = readSettings(home);
  const minutes = options.minutes && options.minutes / (options.folds ?? 1);
  const settings = trainingSettingsFor(home, homeSettings, { ...options, minutes });
  const seed = options.seed ?? homeSettings.seed;
  const train = resolveCorpus('.', options.train ?? requireTrainingCorpus(home, lang));
  const dev = options.dev ?? findDev(home, lang, train);
  const layout = { flags: layoutFlags(command), settings: homeSettings.corpus };
  const splits = await checkCorpora(command, { train, dev, test: [], layout, seed });
  const gazetteer = (readsGazetteer ?? settings.strategy !== 'baseline') ? requireGazetteer(home, lang) : undefined;
  useDevice(invocation);
  const request = { lang, train: splits.train!, gazetteer, settings, seed };
  // The training process reports its own time left.
  return withLocalActivities({ home, onProgress: showProgress }, (activities) =>
    use({ home, onProgress, request, dev: splits.dev!, train: (...args) => trainFolds(activities, ...args) }),
  );
}
