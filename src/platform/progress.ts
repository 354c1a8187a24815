export interface Progress {
  /** What is being done, such as "reading the dump". */
  task: string;
  done?: number;
  total?: number;
  note?: string;
}

export type OnProgress = (progress: Progress) => void;

export const ignoreProgress: OnProgress = () => undefined;
