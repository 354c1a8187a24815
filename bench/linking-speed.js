// What linking adds to tagging. Each file is tagged once, so the linker's caches start empty.
import { basename } from 'node:path';
import { performance } from 'node:perf_hooks';
import process from 'node:process';
import { readRawDocuments } from '../dist/src/corpus/raw-documents.js';
import { linkEntities } from '../dist/src/linking/entities.js';
import { withTagger } from '../dist/src/model/inference/open.js';
import { findHome } from '../dist/src/platform/home.js';
import { exitWithUsage, printTable } from './support/measure.js';

const [model, ...files] = process.argv.slice(2);
if (files.length === 0) exitWithUsage('node bench/linking-speed.js MODEL DOCUMENTS...');

async function timed(work) {
  const started = performance.now();
  return [await work(), (performance.now() - started) / 1000];
}

const rows = [['file', 'entities', 'with an item', 'tagging, s', 'linking, s', 'ratio']];
for (const file of files) {
  const texts = [];
  for await (const documents of readRawDocuments([file])) texts.push(...documents.map(({ text }) => text));
  await withTagger({ home: findHome() }, model, async (tagger, gazetteer) => {
    await tagger.tagTexts(['The model and the gazetteer are loaded by now.']);
    const [found, tagging] = await timed(() => tagger.tagTexts(texts));
    const [linked, linking] = await timed(async () => {
      const entities = [];
      for (const [index, text] of texts.entries())
        entities.push(...(await linkEntities(gazetteer, text, found[index])));
      return entities;
    });
    const counts = [linked.length, linked.filter(({ item }) => item).length].map(String);
    rows.push([basename(file), ...counts, ...[tagging, linking, linking / tagging].map((value) => value.toFixed(2))]);
  });
}
printTable(rows);
