import { causeOf, Failure, messageOf } from './errors.js';
import { writeWhole } from './files.js';
import type { OnProgress } from './progress.js';

export class RefusedDownload extends Failure {}

export interface DownloadOptions {
  task: string;
  onProgress: OnProgress;
  /** What the user can do if the download fails. */
  fix: string;
  headers?: Record<string, string>;
}

export async function download(
  url: string,
  file: string,
  { task, onProgress, fix, headers = {} }: DownloadOptions,
): Promise<void> {
  const failure = (error: unknown): Failure => {
    const reason = messageOf(causeOf(error));
    return new Failure({ cause: `could not download ${url}: ${reason}`, fix });
  };
  const response = await fetch(url, { headers }).catch((error: unknown) => Promise.reject(failure(error)));
  if ([401, 403, 404].includes(response.status)) {
    throw new RefusedDownload({ cause: `${url} answered ${response.status}`, fix });
  }
  if (!response.ok || !response.body) throw failure(`HTTP ${response.status}`);

  const total = Number(response.headers.get('content-length'));
  async function* reporting(body: AsyncIterable<Uint8Array>): AsyncGenerator<Uint8Array> {
    let done = 0;
    try {
      for await (const chunk of body) {
        done += chunk.length;
        onProgress(total >= done ? { task, done, total } : { task });
        yield chunk;
      }
    } catch (error) {
      throw failure(error);
    }
  }
  await writeWhole(file, reporting(response.body));
}
