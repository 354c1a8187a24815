import { withCurrentGazetteer } from '../gazetteer/edits/apply-edits.js';
import { type Gazetteer, withGazetteer } from '../gazetteer/store/gazetteer.js';
import { readCard } from '../model/card.js';
import { isBundle } from '../model/export/manifest.js';
import { currentModel, gazetteerFor } from '../model/inference/gazetteer-choice.js';
import { InputError } from '../platform/errors.js';
import { warn } from './terminal.js';

/** The model that `--model` or `--lang` names. */
export function modelOf(
  home: string,
  { model, lang }: { model?: string; lang?: string },
): ReturnType<typeof currentModel> {
  if (model !== undefined) return { folder: model };
  if (lang === undefined)
    throw new InputError({
      cause: 'no model is named',
      fix: "give --model DIR, or --lang for that language's latest build",
    });
  return currentModel(home, lang);
}

/** Warns if a model has lost its gazetteer, and nobody chose the one that takes its place. */
export function warnOfOtherGazetteer(home: string, folder: string, choice: string | undefined): void {
  const trainedWith = readCard(folder).gazetteer?.version;
  const reads = gazetteerFor(folder, home, choice)?.id;
  if (choice === undefined && reads !== trainedWith && !isBundle(folder))
    warn([`the model was trained with gazetteer ${trainedWith}, which is not here, and reads ${reads}`]);
}

/** Opens the gazetteer that `--model` reads, or else the current one of `--lang`. */
export function withChosenGazetteer<T>(
  home: string,
  { model, lang }: { model?: string; lang?: string },
  use: (gazetteer: Gazetteer) => Promise<T>,
): Promise<T> {
  if (model === undefined && lang !== undefined) return withCurrentGazetteer(home, lang, use);
  const chosen = model === undefined ? undefined : gazetteerFor(model, home);
  if (chosen) return withGazetteer(chosen.path, use, { edits: chosen.edits });
  const cause = model === undefined ? 'no gazetteer is named' : 'the model has no gazetteer';
  throw new InputError({ file: model, cause, fix: "give --lang for that language's gazetteer" });
}
