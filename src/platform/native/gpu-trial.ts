// The process in which a GPU is tried, because TensorFlow can neither leave a device nor always survive a broken one.
import { createRequire } from 'node:module';
import { messageOf } from '../errors.js';

interface Binding {
  TF_FLOAT: number;
  isUsingGpuDevice(): boolean;
  createTensor(shape: number[], type: number, values: Float32Array): number;
  executeOp(op: string, attributes: [], inputs: number[], outputs: 1): [{ id: number }];
  tensorDataSync(id: number): Float32Array;
}

try {
  const binding = createRequire(import.meta.url)(process.argv[2]!) as Binding;
  if (binding.isUsingGpuDevice()) {
    const matrix = binding.createTensor([2, 2], binding.TF_FLOAT, Float32Array.of(1, 2, 3, 4));
    // The first needs cuBLAS, and the second is compiled at run time, which needs libdevice.
    const [product] = binding.executeOp('MatMul', [], [matrix, matrix], 1);
    binding.tensorDataSync(binding.executeOp('Rsqrt', [], [product.id], 1)[0].id);
  } else process.exitCode = 1;
} catch (error) {
  console.log(messageOf(error));
  process.exitCode = 1;
}
