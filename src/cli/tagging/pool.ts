import { type ChildProcess, fork } from 'node:child_process';
import { statSync } from 'node:fs';
import { availableParallelism, freemem } from 'node:os';
import { Readable } from 'node:stream';
import { askProcess } from '../../../activities/outcome.js';
import { bytesOfWeights } from '../../model/folder.js';
import { range, sum } from '../../platform/collections.js';
import { packageFile } from '../../platform/home.js';
import type { Part } from './parts.js';
import type { TaggingOrder } from './process.js';

/** Less text than this does not repay starting a process. */
const BYTES_PER_PROCESS = 2 ** 16;
/** What a process needs beside its weights. */
const BASE_MEMORY = 2 ** 30;
const MOST_UNASKED = 8;

/** As many as the files have work for, the machine has cores for, and half of its free memory holds. */
export function processesFor(files: readonly string[], folder: string): number {
  const bytes = BASE_MEMORY + bytesOfWeights(folder);
  const memory = Math.min(freemem(), process.constrainedMemory() || Infinity);
  const size = sum(files.map((file) => statSync(file).size));
  const limits = [size / BYTES_PER_PROCESS, availableParallelism(), memory / 2 / bytes, MOST_UNASKED];
  return Math.max(1, Math.floor(Math.min(...limits)));
}

const ask = (child: ChildProcess, message: TaggingOrder | Part): Promise<string> =>
  askProcess(child, message, 'if memory ran out, ask for fewer --processes') as Promise<string>;

/** Processes with a share of the cores each. TensorFlow's own threads gain little on ops as small as a tagger's. */
export class TaggingPool {
  private constructor(readonly children: readonly ChildProcess[]) {}

  static async open(order: TaggingOrder, count: number): Promise<TaggingPool> {
    const threads = String(Math.max(1, Math.floor(availableParallelism() / count)));
    const env = { TF_NUM_INTRAOP_THREADS: threads, ...process.env };
    const program = packageFile('dist/src/cli/tagging/process.js');
    const pool = new TaggingPool(
      range(count).map(() => fork(program, { env, stdio: ['ignore', 2, 2, 'ipc'], execArgv: [] })),
    );
    try {
      await Promise.all(pool.children.map((child) => ask(child, order)));
    } catch (error) {
      pool.close();
      throw error;
    }
    return pool;
  }

  /** Each part's output, in the parts' order. */
  tag(parts: AsyncIterable<Part>): AsyncIterable<string> {
    const idle = [...this.children];
    const tagOne = async (part: Part): Promise<string> => {
      const child = idle.pop()!;
      return ask(child, part).finally(() => idle.push(child));
    };
    return Readable.from(parts).map(tagOne, { concurrency: idle.length });
  }

  close(): void {
    for (const child of this.children) child.kill('SIGKILL');
  }
}
