import { mkdir } from 'node:fs/promises';
import { dirname, join } from 'node:path';
import { Failure } from '../errors.js';
import { hashValue } from '../files.js';
import type { OnProgress } from '../progress.js';
import { fillCached, findCached, findOnPath, isProgram, runSetup } from './cache.js';
import { findOwnCopy, installRuntime, readLockfile } from './npm-runtime.js';
import { ensurePart, findPart, LIBTENSORFLOW } from './parts.js';

const PACKAGE = '@tensorflow/tfjs-node-gpu';
const BINDING = 'lib/napi-v8/tfjs_binding.node';
export const COMPILER_FIX =
  'install a C++17 compiler (build-essential on Debian, the Xcode tools on macOS), or set CXX';

export function findCompiler(): string | undefined {
  const name = process.env.CXX || 'c++';
  return name.includes('/') && isProgram(name) ? name : findOnPath(name);
}

/** The binding has libtensorflow's path built in, so each library gets a runtime of its own. */
function runtimeName(library: string): string {
  return `tfjs-${hashValue([readLockfile('tensorflow'), library, process.arch])}`;
}

/** The folder of a working tfjs-node-gpu, without installing anything. */
export function findTensorflowRuntime(): string | undefined {
  const library = findPart(LIBTENSORFLOW);
  const runtime = library && findCached(runtimeName(library));
  return findOwnCopy(PACKAGE, BINDING) ?? (runtime && join(runtime, 'node_modules', PACKAGE));
}

/** The package's install script downloads from outside hosts, so it is skipped, and the binding is compiled here. */
export async function ensureTensorflowRuntime(onProgress: OnProgress): Promise<string> {
  const found = findTensorflowRuntime();
  if (found) return found;
  const compiler = findCompiler();
  if (!compiler)
    throw new Failure({ cause: 'no C++ compiler was found for the TensorFlow binding', fix: COMPILER_FIX });
  const library = await ensurePart(LIBTENSORFLOW, onProgress);

  onProgress({ task: 'installing TensorFlow.js (once)' });
  const runtime = await fillCached(runtimeName(library), async (folder) => {
    await installRuntime('tensorflow', folder);
    const tfjs = join(folder, 'node_modules', PACKAGE);
    await mkdir(dirname(join(tfjs, BINDING)), { recursive: true });
    const args = [
      ...['-std=c++17', '-O2', '-shared', '-fPIC', '-DNAPI_VERSION=8', '-DNODE_GYP_MODULE_NAME=tfjs_binding'],
      ...(process.platform === 'darwin' ? ['-undefined', 'dynamic_lookup'] : []),
      ...[`-I${join(folder, 'node_modules/node-api-headers/include')}`, `-I${join(library, 'include')}`],
      ...['binding/tfjs_backend.cc', 'binding/tfjs_binding.cc', '-o', BINDING],
      ...[`-L${join(library, 'lib')}`, `-Wl,-rpath,${join(library, 'lib')}`, '-ltensorflow', '-ltensorflow_framework'],
    ];
    await runSetup(compiler, args, { cwd: tfjs, fix: COMPILER_FIX });
  });
  return join(runtime, 'node_modules', PACKAGE);
}
