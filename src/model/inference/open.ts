import type { MoreVectors } from '../../embedding-search/candidates/more-vectors.js';
import { Gazetteer } from '../../gazetteer/store/gazetteer.js';
import type { StepContext } from '../../platform/artifacts.js';
import { gazetteerFor } from './gazetteer-choice.js';
import { Tagger } from './tagger.js';

export interface OpenModel {
  tagger: Tagger;
  gazetteer: Gazetteer | undefined;
  close(): void;
}

export async function openModel(
  { home }: Pick<StepContext, 'home'>,
  folder: string,
  choice?: string,
  moreVectors?: MoreVectors,
): Promise<OpenModel> {
  const chosen = gazetteerFor(folder, home, choice);
  const gazetteer = chosen && new Gazetteer(chosen.path, { edits: chosen.edits });
  try {
    const options = { moreVectors, matchText: gazetteer?.matchText };
    const tagger = await Tagger.load(folder, gazetteer?.match ?? (() => []), options);
    return {
      tagger,
      gazetteer,
      close() {
        tagger.dispose();
        gazetteer?.close();
      },
    };
  } catch (error) {
    gazetteer?.close();
    throw error;
  }
}

export async function withTagger<T>(
  context: StepContext,
  folder: string,
  use: (tagger: Tagger, gazetteer: Gazetteer | undefined) => Promise<T>,
  choice?: string,
  moreVectors?: MoreVectors,
): Promise<T> {
  const { tagger, gazetteer, close } = await openModel(context, folder, choice, moreVectors);
  try {
    return await use(tagger, gazetteer);
  } finally {
    close();
  }
}
