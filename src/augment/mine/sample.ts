import { basename } from 'node:path';
import { produce, type StepContext } from '../../platform/artifacts.js';
import { tally } from '../../platform/collections.js';
import { InputError } from '../../platform/errors.js';
import { hashFile } from '../../platform/files.js';
import type { OnProgress } from '../../platform/progress.js';
import { DistinctSample } from '../../platform/random.js';
import { tidyName } from '../../text/names.js';
import { normalForm } from '../../text/normal-form.js';
import type { Drops } from '../draft.js';
import { languageOfLog } from '../language.js';
import type { AugmentSettings, LogSettings } from '../settings.js';
import { stepOf } from '../summary.js';
import { type TemplateSet, writeTemplateSet } from '../template-sets.js';
import type { Template } from '../template.js';
import { readQueryLog } from './query-log.js';

/** In characters. */
const LONGEST_QUERY = 150;
/** A web address names its owner inside one token, and braces would be read as a slot. */
const NOT_PLAIN = /[{}<>\p{Cc}\ufffd]|:\/\/|\bwww\b|\.(?:com|org|net|gov|edu)\b/u;
const LANGUAGE_SAMPLE = 500;

/** An even sample of the distinct queries, in random order. */
export async function sampleQueries(
  files: readonly string[],
  most: number,
  seed: number,
  onProgress: OnProgress,
): Promise<{ queries: Template[]; drops: Drops }> {
  const sample = new DistinctSample<Template>(most, seed);
  const drops: Drops = new Map();
  for (const file of files) {
    for await (const queries of readQueryLog(file, onProgress)) {
      for (const query of queries) {
        const key = normalForm(query.text);
        if (query.text.length > LONGEST_QUERY) tally(drops, 'too long');
        else if (!key || NOT_PLAIN.test(query.text)) tally(drops, 'not plain words');
        else sample.add(key, () => ({ ...query, text: tidyName(query.text) }));
      }
    }
  }
  const queries = sample.items();
  tally(drops, sample.whyLeftOut, sample.added - queries.length);
  return { queries, drops };
}

export interface SampleRequest extends Pick<LogSettings, 'files' | 'lang'> {
  /** The languages being built. */
  targets: string[];
  settings: Pick<AugmentSettings, 'maxQueries' | 'translator'>;
  seed: number;
}

export async function sampleLog(context: StepContext, request: SampleRequest): Promise<TemplateSet> {
  const { files, lang, targets, seed } = request;
  const { maxQueries, translator } = request.settings;
  context.onProgress({ task: 'checking the query log' });
  // The first rows of each, so that a wrong file is refused before a large one is read.
  for (const log of files.map((file) => readQueryLog(file, context.onProgress)))
    await log.next().then(() => log.return(undefined));
  const contents = await Promise.all(files.map(async (file) => [basename(file), await hashFile(file)]));
  const inputs = { contents, lang: lang ?? targets, maxQueries, seed };
  const sample = await produce(context, { kind: 'templates', version: 2, inputs }, async (folder) => {
    const { queries, drops } = await sampleQueries(files, maxQueries, seed, context.onProgress);
    if (queries.length === 0) {
      const reasons = [...drops].flatMap(([why, rows]) => (rows ? `${why}: ${rows}` : []));
      const cause = `no row has a query that can be used (${reasons.join(', ') || 'there is only a heading'})`;
      throw new InputError({
        file: files[0],
        cause,
        fix: 'check that this is a log of queries, and not of passages or clicks',
      });
    }
    const guesses = new Map<string, string>();
    for (const source of lang ? [] : new Set(queries.map((query) => query.source))) {
      const texts = queries.flatMap((query) => (query.source === source ? query.text : []));
      guesses.set(await languageOfLog(texts.slice(0, LANGUAGE_SAMPLE), targets), basename(source));
    }
    if (guesses.size > 1) {
      const cause = `one log has several languages: ${[...guesses].map(([guess, name]) => `${name} seems to be in ${guess}`).join(', and ')}`;
      throw new InputError({
        cause,
        fix: 'give each language an entry of its own under augment.logs in wikigain.yaml, or say the language with --query-lang',
      });
    }
    await writeTemplateSet(folder, queries);
    const queryLang = lang ?? [...guesses.keys()][0]!;
    return { lang: queryLang, steps: [stepOf(`reading queries in ${queryLang}`, queries.length, drops)], warnings: [] };
  });
  if (translator || targets.includes(sample.summary.lang)) return sample;
  throw new InputError({
    file: files[0],
    cause: `the queries ${lang ? 'are' : 'seem to be'} in ${sample.summary.lang}, and there is no translator into ${targets.join(', ')}`,
    fix: 'set augment.translator in wikigain.yaml, or say their language with --query-lang or the log\'s "lang"',
  });
}
