import { constants, existsSync } from 'node:fs';
import { copyFile, link, mkdir } from 'node:fs/promises';
import { basename, join } from 'node:path';
import { bioTagSet } from '../corpus/tags.js';
import { type Artifact, produce, type StepContext } from '../platform/artifacts.js';
import { getOrCreate } from '../platform/collections.js';
import { InputError } from '../platform/errors.js';
import { hashValue } from '../platform/files.js';
import type { ModelSummary } from './build.js';
import { type EnsembleCard, type Member, membersOf, type ModelCard, writeCard } from './card.js';
import { MEMBERS_FOLDER, MODEL_FILES } from './folder.js';
import { type OutOfFold, readOutOfFold } from './out-of-fold.js';
import { fitWeights } from './voting.js';

type Place = (from: string, to: string) => Promise<void>;
const copy: Place = (from, to) => copyFile(from, to, constants.COPYFILE_FICLONE);
/** Artifacts never change, so an ensemble among them can share its members' gigabytes. */
const share: Place = (from, to) => link(from, to).catch(() => copy(from, to));

export function nameOf({ settings: { encoder, strategy, head, fusion } }: Pick<ModelCard, 'settings'>): string {
  return [basename(encoder), strategy, head, ...(strategy === 'baseline' ? [] : [fusion])].join(' ');
}

/** The folds of one run are one method. Any other model is a method of its own. */
function methodsOf(members: readonly Member[]): Member[][] {
  const methods = new Map<unknown, Member[]>();
  for (const member of members) {
    const { settings, seed, fold, gazetteer, sources } = member.card;
    const run = fold ? hashValue([settings, seed, fold.count, gazetteer?.version, sources]) : member;
    getOrCreate(methods, run, () => []).push(member);
  }
  return [...methods.values()];
}

function checkAlike([first, ...others]: readonly Member[]): void {
  const describe = ({ card }: Member): string => `${card.lang} with ${card.labels.join(', ')}`;
  const odd = others.find((other) => describe(other) !== describe(first!));
  if (!odd) return;
  const cause = `this model is for ${describe(odd)}, and ${first!.folder} for ${describe(first!)}`;
  throw new InputError({ file: odd.folder, cause, fix: 'combine models of one language and one set of labels' });
}

/** Weighs the methods on the sentences that all of them held out. With none such, they count alike. */
function weigh(methods: readonly Member[][]): { fittedOn: number; weights: number[]; f1: number[] } {
  const known = methods.map((own) => Object.assign({}, ...own.map(({ folder }) => readOutOfFold(folder))) as OutOfFold);
  const common = Object.keys(known[0]!).filter((key) => known.every((own) => key in own));
  if (common.length === 0) return { fittedOn: 0, weights: methods.map(() => 1 / methods.length), f1: [] };
  const fitted = fitWeights(
    known.map((own) => common.map((key) => own[key]!.predicted)),
    common.map((key) => known[0]![key]!.gold),
    bioTagSet(methods[0]![0]!.card.labels),
  );
  return { fittedOn: common.length, ...fitted };
}

/** Fills `folder` with an ensemble of all the single models in `sources`. */
export async function writeEnsemble(sources: readonly string[], folder: string, place = copy): Promise<EnsembleCard> {
  const members = sources.flatMap((source) => membersOf(source).flat());
  checkAlike(members);
  const methods = methodsOf(members);
  const { fittedOn, weights, f1 } = weigh(methods);
  const placeOf = (member: Member): string => join(MEMBERS_FOLDER, String(members.indexOf(member) + 1));
  for (const member of members) {
    await mkdir(join(folder, placeOf(member)), { recursive: true });
    for (const name of MODEL_FILES.filter((own) => existsSync(join(member.folder, own))))
      await place(join(member.folder, name), join(folder, placeOf(member), name));
  }

  const cards = members.map(({ card }) => card);
  const { lang, labels, style } = cards[0]!;
  const card: EnsembleCard = {
    lang,
    labels,
    style,
    gazetteer: cards.find(({ gazetteer }) => gazetteer)?.gazetteer ?? null,
    sources: [...new Map(cards.flatMap((own) => own.sources).map((source) => [source.name, source])).values()],
    methods: methods.map((own, index) => ({
      name: nameOf(own[0]!.card),
      members: own.map(placeOf),
      weight: weights[index]!,
      outOfFoldF1: f1[index] ?? null,
    })),
    fittedOn,
  };
  await writeCard(folder, card);
  return card;
}

/** Its summary has the first member's settings and training, and then every member's. */
export function buildEnsemble(
  context: StepContext,
  members: readonly Pick<Artifact<unknown>, 'id' | 'path'>[],
): Promise<Artifact<ModelSummary>> {
  const inputs = { members: members.map(({ id }) => id) };
  return produce(context, { kind: 'model', version: 1, inputs }, async (folder) => {
    context.onProgress({ task: 'weighing the methods' });
    const paths = members.map(({ path }) => path);
    const { sources, methods, fittedOn } = await writeEnsemble(paths, folder, share);
    const cards = membersOf(folder).map((own) => own.map(({ card }) => card));
    const { settings, training } = cards[0]![0]!;
    const trainings = cards.map((own) => own.map((card) => card.training));
    return { sources, settings, training, ensemble: { methods, fittedOn, trainings } };
  });
}
