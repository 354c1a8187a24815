import { checkedCorpus } from '../src/corpus/checked.js';
import { whereItFits } from '../src/corpus/layout.js';
import { type CorpusPart, joinCorpora, prepareSplits } from '../src/corpus/splits.js';
import type { StepContext } from '../src/platform/artifacts.js';
import type { BuildPlan } from './contracts/build.js';
import type { Corpus, CorpusPlan } from './contracts/corpus.js';

/** Checks every corpus of a plan, and splits train if there is no dev set. `onLayout` is told how each is read. */
export async function prepareCorpus(
  context: StepContext & { onLayout?(line: string): void },
  plan: CorpusPlan & Partial<Pick<BuildPlan, 'gazetteers' | 'text' | 'until'>>,
): Promise<Corpus> {
  context.onProgress({ task: 'checking the corpus' });
  const { train, dev, parts = [], test, gazetteers = [], seed, layout } = plan;
  const paths: Record<string, string> = {};
  const warnings: string[] = [];
  const others = [
    ...parts.flatMap((part) => [part.train, part.dev]),
    ...gazetteers.map((gazetteer) => gazetteer.train),
  ];
  for (const path of new Set([train, dev, ...test, ...others])) {
    if (path === undefined) continue;
    paths[path] = await checkedCorpus(context, path, {
      ...(path === (train ?? dev) ? layout : whereItFits(layout)),
      onLayout: (line) => context.onLayout?.(line),
      onWarning: (line) => warnings.push(line),
    });
  }
  const checked = <Part extends Partial<CorpusPart>>(part: Part): Part => ({
    ...part,
    train: part.train && paths[part.train],
    dev: part.dev && paths[part.dev],
  });
  const given = checked({ train, dev });
  const joined = parts.length > 0 ? await joinCorpora(context, parts.map(checked)) : given;
  if (joined.train === undefined) {
    const hasLabels = gazetteers[0]?.labels !== undefined;
    if (!hasLabels) warnings.push('there is no training corpus, so the labels and their classes are the priors alone');
    else if (!plan.text) warnings.push('there is no training corpus, so the build ends with the gazetteer');
    if (plan.text && !plan.until && dev === undefined)
      warnings.push('there is no dev set, so the model gets no score: label some sentences, and give them as --dev');
    return { dev: given.dev, paths, labels: [], warnings };
  }
  const splits = await prepareSplits(context, joined.train, given.dev ?? joined.dev, seed);
  return { ...splits, paths, warnings: [...warnings, ...splits.warnings] };
}
