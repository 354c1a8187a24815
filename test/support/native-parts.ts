import { ensurePart, TEMPORAL_CLI } from '../../src/platform/native/parts.js';
import { ensureTensorflowRuntime } from '../../src/platform/native/tensorflow-runtime.js';

/** Installs what the product would on first use, so that no test waits for it. */
export default async function setUp() {
  const onProgress = ({ task, done }) => done === undefined && console.error(task);
  await Promise.all([ensurePart(TEMPORAL_CLI, onProgress), ensureTensorflowRuntime(onProgress)]);
}
