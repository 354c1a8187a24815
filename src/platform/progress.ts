export interface Progress {
  /** What is being done, such as "reading the dump". */
  task: string;
  done?: number;
  total?: number;
  note?: string;
  secondsLeft?: number;
}

export type OnProgress = (progress: Progress) => void;

export const ignoreProgress: OnProgress = () => undefined;

/** Adds the time left, from the pace of the current task. Work done before a resume does not count towards the pace. */
export function withTimeLeft(onProgress: OnProgress, now: () => number = () => performance.now()): OnProgress {
  let first: { task: string; done: number; time: number } | undefined;
  return (progress) => {
    const { task, done, total } = progress;
    if (done === undefined || total === undefined) return onProgress(progress);
    if (first?.task !== task || done < first.done) first = { task, done, time: now() };
    const secondsLeft = ((total - done) * (now() - first.time)) / (done - first.done) / 1000;
    onProgress(done > first.done ? { ...progress, secondsLeft } : progress);
  };
}
