import { hashCorpus } from '../corpus/files.js';
import { abbreviationsOf } from '../corpus/style.js';
import { type Artifact, produce, type StepContext } from '../platform/artifacts.js';
import { InputError } from '../platform/errors.js';
import { normalForm } from '../text/normal-form.js';
import { applyEdits } from './edits/apply-edits.js';
import { isOrdinary } from './selection/denoise.js';
import { type InputFiles, readInputs } from './inputs.js';
import { uniteItems } from './items/union.js';
import { readParameters } from './selection/parameters-file.js';
import { type GazetteerSummary, withGazetteer } from './store/gazetteer.js';
import { usageOfWords } from './selection/usage.js';
import { GazetteerWriter } from './store/writer.js';

export interface UnionRequest extends InputFiles {
  /** The track. */
  lang: string;
  members: Artifact<GazetteerSummary>[];
  /** Whether the guard has yet to check it. It may then be empty. */
  isCandidate?: boolean | undefined;
}

async function writeUnion(
  { home, onProgress }: StepContext,
  folder: string,
  { lang, train, labels: file, members, isCandidate }: UnionRequest,
): Promise<GazetteerSummary> {
  const { sentences, labels } = await readInputs(home, lang, { train, labels: file });
  // One language's name can be another's everyday word, as the Turkish city Van is in Dutch.
  const ordinary = new Set<string>();
  for (const words of [usageOfWords(sentences), ...members.map(({ path }) => readParameters(path)?.words ?? [])])
    for (const [word, usage] of words) if (isOrdinary(usage)) ordinary.add(word);

  const writer = new GazetteerWriter(folder, lang, abbreviationsOf(sentences));
  try {
    for (const [done, { path }] of members.entries()) {
      onProgress({ task: 'uniting the gazetteers', done, total: members.length });
      await withGazetteer(path, (member) => {
        for (const label of labels) {
          // Names are drawn from the members, so only they keep senses.
          for (const { how, sense, ...entry } of member.entriesUnder(label))
            if (how === 'added' || !ordinary.has(entry.key))
              writer.add({
                ...entry,
                key: member.keyOf === normalForm ? entry.key : normalForm(entry.name),
                ...(how === 'borrowed' && { how }),
              });
        }
      });
    }
    uniteItems(folder, members);
    const counts = writer.finish();
    if (counts.entries > 0 || isCandidate)
      return { lang, ...counts, members: Object.fromEntries(members.map(({ id, summary }) => [summary.lang, id])) };
  } finally {
    writer.close();
  }
  throw new InputError({
    file: train,
    cause: `no language's gazetteer has a name under this track's labels (${labels.join(', ')})`,
    fix: "give the languages' corpora the same labels, and check wikidata.languages in wikigain.yaml",
  });
}

/** A track's gazetteer: every name of its languages, under the labels of its corpus. */
export async function uniteGazetteers(
  context: StepContext,
  request: UnionRequest,
): Promise<Artifact<GazetteerSummary>> {
  const { lang, train, members } = request;
  const inputs = { lang, train: train && (await hashCorpus(train)), members: members.map(({ id }) => id) };
  const union = await produce(context, { kind: 'gazetteer', version: 3, inputs }, (folder) =>
    writeUnion(context, folder, request),
  );
  return applyEdits(context, union);
}
