import { existsSync, readFileSync } from 'node:fs';
import { join } from 'node:path';
import { isMap, isNode, isScalar, LineCounter, parseDocument } from 'yaml';
import { z } from 'zod';
import { gazetteerSchema } from '../gazetteer/settings.js';
import { PRESET_NAMES, trainingSchema } from '../model/settings.js';
import { InputError, messageOf } from '../platform/errors.js';
import { requireFile } from '../platform/files.js';
import { decodeLine } from '../platform/lines.js';
import { wikidataSchema } from '../wikidata/settings.js';

const temporalSchema = z.strictObject({
  /** host:port of a cluster. Without it, wikigain runs Temporal's dev server. */
  address: z
    .string()
    .regex(/^\S+:\d+$/, 'expected host:port')
    .optional(),
  namespace: z.string().min(1).default('default'),
  tls: z.boolean().default(false),
});

/** A section whose lines are all commented out is null in YAML. */
const section = <Schema extends z.ZodObject>(schema: Schema): z.ZodType<z.output<Schema>> =>
  z.preprocess((value) => value ?? {}, schema);

const SECTIONS = {
  wikidata: wikidataSchema,
  gazetteer: gazetteerSchema,
  training: trainingSchema,
  temporal: temporalSchema,
};

const settingsSchema = z.strictObject({
  preset: z.enum(PRESET_NAMES).default('quick'),
  seed: z.int().nonnegative().default(1),
  wikidata: section(SECTIONS.wikidata),
  gazetteer: section(SECTIONS.gazetteer),
  training: section(SECTIONS.training),
  temporal: section(SECTIONS.temporal),
});

export type Settings = z.infer<typeof settingsSchema>;
export type TemporalSettings = Settings['temporal'];

function explain(issue: z.core.$ZodIssue): { path: PropertyKey[]; cause: string; fix: string } {
  if (issue.code !== 'unrecognized_keys') {
    return {
      path: issue.path,
      cause: `${issue.path.join('.') || 'the file'} is wrong (${issue.message})`,
      fix: 'correct it, or remove it to get the default',
    };
  }
  const path = [...issue.path, issue.keys[0]!];
  const { shape } = issue.path.length > 0 ? SECTIONS[issue.path[0] as keyof typeof SECTIONS] : settingsSchema;
  return { path, cause: `there is no setting ${path.join('.')}`, fix: `use one of ${Object.keys(shape).join(', ')}` };
}

/** Reads the home folder's wikigain.yaml, which need not exist. */
export function readSettings(home: string): Settings {
  const file = join(home, 'wikigain.yaml');
  if (!existsSync(file)) return settingsSchema.parse({});
  requireFile(file);
  const lineCounter = new LineCounter();
  const document = parseDocument(decodeLine(readFileSync(file), file, 1), { lineCounter, prettyErrors: false });
  const notYaml = (cause: string, offset = 0): InputError =>
    new InputError({
      file,
      line: lineCounter.linePos(offset).line,
      cause: `not valid YAML (${cause})`,
      fix: 'write "name: value" lines, indented with spaces',
    });
  const [broken] = document.errors;
  if (broken) throw notYaml(broken.message, broken.pos[0]);
  let written: unknown;
  try {
    written = document.toJS();
  } catch (error) {
    throw notYaml(messageOf(error));
  }

  const { data, error } = settingsSchema.safeParse(written ?? {});
  if (data) return data;
  const { path, cause, fix } = explain(error.issues[0]!);
  const parent = document.getIn(path.slice(0, -1), true);
  const node = isMap(parent)
    ? parent.items.find(({ key }) => isScalar(key) && String(key.value) === path.at(-1))?.key
    : document.getIn(path, true);
  throw new InputError({ file, line: lineCounter.linePos((isNode(node) && node.range?.[0]) || 0).line, cause, fix });
}
