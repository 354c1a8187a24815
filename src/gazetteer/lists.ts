import { readdir } from 'node:fs/promises';
import { join } from 'node:path';
import { type Artifact, produce, type StepContext } from '../platform/artifacts.js';
import { sortedRecord, tally } from '../platform/collections.js';
import { InputError, quote } from '../platform/errors.js';
import { blamePath, hashFile } from '../platform/files.js';
import { makeCurrent } from '../platform/home.js';
import { readLines } from '../platform/lines.js';
import { NORMAL_FORM_VERSION, normalForm } from '../text/normal-form.js';
import { GazetteerWriter, type GazetteerSummary } from './store.js';

const LISTS_FIX = 'put a <LABEL>.txt for each label in the folder, such as PER.txt, with a name a line';

async function findLists(folder: string): Promise<{ label: string; file: string }[]> {
  const names = await readdir(folder).catch((error: unknown) => Promise.reject(blamePath(folder, error) as Error));
  return names
    .filter((name) => /^[^.].*\.txt$/i.test(name))
    .sort()
    .map((name) => {
      const [label, file] = [name.slice(0, -'.txt'.length).normalize(), join(folder, name)];
      if (/\s/.test(label))
        throw new InputError({
          file,
          cause: `${quote(label)} cannot be a label: it has a space`,
          fix: 'rename the file',
        });
      return { label, file };
    });
}

/** Makes a gazetteer of the user's own lists. They are taken as they are, with no de-noising. */
export async function importLists(
  context: StepContext,
  lang: string,
  source: string,
): Promise<Artifact<GazetteerSummary>> {
  const lists = await findLists(source);
  const contents = await Promise.all(lists.map(async ({ label, file }) => [label, await hashFile(file)]));
  const inputs = { lang, lists: contents, normalForm: NORMAL_FORM_VERSION };

  const gazetteer = await produce(context, { kind: 'gazetteer', version: 1, inputs }, async (folder) => {
    const [writer, dropped] = [new GazetteerWriter(folder, lang), new Map<string, number>()];
    try {
      for (const { label, file } of lists) {
        for await (const lines of readLines(file)) {
          for (const { text } of lines) {
            const [name, key] = [text.trim().replace(/\s+/g, ' ').normalize(), normalForm(text)];
            if (key) writer.add({ key, label, name, items: [], typical: true });
            else if (name) tally(dropped, 'only punctuation');
          }
        }
      }
      const counts = writer.finish();
      if (counts.entries === 0)
        throw new InputError({ file: source, cause: 'the folder has no list with a name in it', fix: LISTS_FIX });
      return { lang, ...counts, dropped: sortedRecord(dropped) };
    } finally {
      writer.close();
    }
  });
  await makeCurrent(context.home, lang, { gazetteer: gazetteer.id });
  return gazetteer;
}
