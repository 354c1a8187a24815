import { mkdirSync } from 'node:fs';
import { join } from 'node:path';
import { setTimeout as sleep } from 'node:timers/promises';
import PQueue from 'p-queue';
import type { StepContext } from '../../platform/artifacts.js';
import { hashValue } from '../../platform/files.js';
import { withLock } from '../../platform/lock.js';
import { createDatabase, readAbout, type Sqlite, writeAbout } from '../../platform/sqlite.js';
import { duration } from '../../text/figures.js';

const FORMAT = 1;
const TICK_MS = 1000;
const WAITING = 'waiting for Wikidata';

interface Budget {
  /** No request may start before this time. */
  notBefore: number;
  /** What the wait is for, unless it is the usual gap. */
  reason?: string;
  hasAnswered: boolean;
}

/**
 * Paces the requests that all of a home's processes send to one endpoint. They go one at a time, which also keeps
 * within the query service's 60 s of query time a minute. The budget is on disk, so a restart does not shorten a wait.
 */
export class Throttle {
  private readonly queue = new PQueue({ concurrency: 1 });
  private readonly lock: string;
  private readonly file: string;
  private database: Sqlite | undefined;

  constructor(
    private readonly context: StepContext,
    endpoint: string,
    private readonly gapMs: number,
  ) {
    const name = `budget-${FORMAT}-${hashValue(endpoint)}`;
    mkdirSync(join(context.home, 'live'), { recursive: true });
    [this.lock, this.file] = [join(context.home, 'locks', name), join(context.home, 'live', `${name}.sqlite`)];
  }

  /** Runs `send` when it may. It has the endpoint to itself, and only it may use the members below. */
  inTurn<T>(send: () => Promise<T>): Promise<T> {
    const work = async (): Promise<T> => {
      this.database ??= createDatabase(this.file, FORMAT, 'SELECT 1').exec('PRAGMA synchronous = OFF');
      const { notBefore, reason } = this.budget;
      for (let left = notBefore - Date.now(); left > 0; left = notBefore - Date.now()) {
        if (reason) this.context.onProgress({ task: WAITING, note: `${reason}; ${duration(left / 1000)}` });
        await sleep(Math.min(left, TICK_MS));
      }
      this.holdOff(this.gapMs);
      return send();
    };
    const onWait = (): void => this.context.onProgress({ task: WAITING, note: 'another build is asking it' });
    return this.queue.add(() => withLock(this.lock, work, onWait));
  }

  get budget(): Budget {
    return readAbout<Budget>(this.database!) ?? { notBefore: 0, hasAnswered: false };
  }

  holdOff(ms: number, reason?: string): void {
    writeAbout(this.database!, { ...this.budget, notBefore: Date.now() + Math.max(ms, this.gapMs), reason });
  }

  noteAnswer(): void {
    if (!this.budget.hasAnswered) writeAbout(this.database!, { ...this.budget, hasAnswered: true });
  }

  close(): void {
    this.database?.close();
  }
}
