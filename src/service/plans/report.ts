import { basename, resolve } from 'node:path';
import type { BuildRequest } from '../../../activities/contracts/build.js';
import type { CorpusPlan } from '../../../activities/contracts/corpus.js';
import { type ReportPlan, reportRequestSchema, type StudyPlan } from '../../../activities/contracts/report.js';
import { layoutIn, whereItFits } from '../../corpus/layout.js';
import { editsProblem } from '../../gazetteer/edits/edits-file.js';
import { requireGazetteer } from '../../gazetteer/store/gazetteer.js';
import { builtLanguages, readCurrent } from '../../platform/current.js';
import { InputError } from '../../platform/errors.js';
import { rememberedRequest } from '../../refresh/remembered.js';
import { checkLanguageOrTrack } from '../../text/languages.js';
import { resolveCorpus } from '../home-files.js';
import { readSettings, type Settings } from '../settings.js';
import { corpusPlan } from './corpus.js';
import { parseRequest } from './request.js';

/** It goes into a file's name and an address. */
const oneOffName = (languages: readonly string[], corpus: string): string =>
  `${languages.join('+')}-on-${basename(corpus)
    .replace(/[^\w-]+/g, '-')
    .slice(0, 60)}`;

/** The corpus that a language's gazetteer learned from, if it is still there. */
function trainingPlan(
  home: string,
  settings: Settings,
  request: BuildRequest,
  warnings: string[],
): CorpusPlan | undefined {
  try {
    const plan = corpusPlan(home, settings, request);
    return (plan.train ?? plan.parts) ? plan : undefined;
  } catch (error) {
    if (!(error instanceof InputError)) throw error;
    const { file, cause } = error.problem;
    warnings.push(`the fixes for ${request.lang} were not tried on its training corpus: ${file}: ${cause}`);
    return undefined;
  }
}

/** Each language is measured on the corpus that was named, or else on its latest build's dev set. */
export function planReport(home: string, input: unknown): ReportPlan {
  const { lang: asked, corpus, out, ...flags } = parseRequest(reportRequestSchema, input);
  const built = builtLanguages(home).filter((lang) => readCurrent(home, lang).gazetteer);
  const languages = asked === undefined ? built : [...new Set([asked].flat().map(checkLanguageOrTrack))];
  if (languages.length === 0)
    throw new InputError({ file: home, cause: 'this home folder has no gazetteer', fix: 'run "wikigain build" first' });
  if (corpus && asked === undefined && languages.length > 1)
    throw new InputError({ cause: 'the language of the corpus is not named', fix: `give --lang: ${built.join(', ')}` });

  const settings = readSettings(home);
  const warnings: string[] = [];
  const studies = languages.flatMap((lang): StudyPlan[] => {
    requireGazetteer(home, lang);
    const problem = editsProblem(home, lang);
    if (problem) warnings.push(`${problem}. This report is of the version that was last published`);
    const remembered = { ...rememberedRequest(home, lang), lang, test: [], until: 'gazetteer' as const };
    const request = { ...remembered, ...flags };
    const training = trainingPlan(home, settings, remembered, warnings);
    if (corpus) {
      const file = resolveCorpus(home, corpus);
      if (request.train && resolve(home, request.train) === file)
        warnings.push(`the gazetteer of ${lang} learned from this corpus, so its figures here are too high`);
      return [
        {
          lang,
          corpus: file,
          plan: training,
          layout: { flags, settings: { ...settings.corpus, ...layoutIn(request) } },
        },
      ];
    }
    const plan = corpusPlan(home, settings, request);
    if (plan.dev) return [{ lang, corpus: plan.dev, plan: training, layout: whereItFits(plan.layout) }];
    if (plan.train ?? plan.parts) return [{ lang, plan }];
    warnings.push(`${lang} is left out, as it has no corpus`);
    return [];
  });
  if (studies.length === 0)
    throw new InputError({
      cause: 'there is no corpus to measure on',
      fix: 'name one: wikigain report --lang CODE FILE',
    });
  const name = corpus ? oneOffName(languages, corpus) : asked === undefined ? 'all' : languages.join('+');
  return { name, isOneOff: corpus !== undefined, studies, out: out && resolve(home, out), warnings };
}
