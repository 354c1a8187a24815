import { statSync } from 'node:fs';
import { availableParallelism, freemem } from 'node:os';
import { Readable } from 'node:stream';
import { bytesOfWeights } from '../../model/folder.js';
import type { LinkingTagger } from '../../model/inference/linking-tagger.js';
import type { ModelSource } from '../../model/inference/model-cache.js';
import { TaggerProcess } from '../../model/inference/tagger-process.js';
import { range, sum } from '../../platform/collections.js';
import { type Output, type Part, tagPart } from './parts.js';

/** Less text than this does not repay starting a process. */
const BYTES_PER_PROCESS = 2 ** 16;
/** What a process needs beside its weights. */
const BASE_MEMORY = 2 ** 30;
const MAX_DEFAULT_PROCESSES = 8;

/** As many as the files have work for, the machine has cores for, and half of its free memory holds. */
export function processesFor(files: readonly string[], folder: string): number {
  const bytes = BASE_MEMORY + bytesOfWeights(folder);
  const memory = Math.min(freemem(), process.constrainedMemory() || Infinity);
  const size = sum(files.map((file) => statSync(file).size));
  const limits = [size / BYTES_PER_PROCESS, availableParallelism(), memory / 2 / bytes, MAX_DEFAULT_PROCESSES];
  return Math.max(1, Math.floor(Math.min(...limits)));
}

/** Processes with a share of the cores each. They scale better than threads, and match and decode side by side too. */
export class TaggingPool {
  readonly processes: readonly TaggerProcess[];

  constructor(
    private readonly source: ModelSource,
    count: number,
  ) {
    const threads = Math.floor(availableParallelism() / count);
    const fix = 'if memory ran out, ask for fewer --processes';
    this.processes = range(count).map(() => new TaggerProcess({ threads, fix }));
  }

  /** Each part's output, in the parts' order. The model is opened before any input is read. */
  async *tag(parts: AsyncIterable<Part>, output: Output): AsyncGenerator<string> {
    const idle = this.processes.map((child): LinkingTagger => ({
      tagTexts: async (texts) => (await child.tag(this.source, { texts })).entities,
      tagTokens: async (sentences) => (await child.tag(this.source, { sentences })).entities,
    }));
    await Promise.all(idle.map((tagger) => tagger.tagTexts([])));
    const tagOne = (part: Part): Promise<string> => {
      const tagger = idle.pop()!;
      return tagPart(tagger, part, output).finally(() => idle.push(tagger));
    };
    yield* Readable.from(parts).map(tagOne, { concurrency: idle.length });
  }

  close(): void {
    for (const child of this.processes) child.close();
  }
}
