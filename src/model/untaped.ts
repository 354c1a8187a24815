// TensorFlow's ops with none of tfjs's checks and bookkeeping, which take longer than most of these do.
// They are for use inside `differentiable`, since no gradient passes them.
import { attribute, constant, FLOATS, rawOp, type Tensor, tf } from './tensorflow.js';

const unary =
  (op: string) =>
  (x: Tensor): Tensor =>
    rawOp(op, [x]);
const binary =
  (op: string) =>
  (a: Tensor, b: Tensor | number): Tensor =>
    rawOp(op, [a, typeof b === 'number' ? constant(b) : b]);

export const [add, sub, mul, div] = [binary('AddV2'), binary('Sub'), binary('Mul'), binary('RealDiv')];
export const [square, rsqrt, exp, erf] = [unary('Square'), unary('Rsqrt'), unary('Exp'), unary('Erf')];
export const [sigmoid, tanh, softmax] = [unary('Sigmoid'), unary('Tanh'), unary('Softmax')];
/** From the function's output and that output's gradient. */
export const [sigmoidGradient, tanhGradient] = [binary('SigmoidGrad'), binary('TanhGrad')];
export const [addToRows, columnSums] = [binary('BiasAdd'), unary('BiasAddGrad')];

const LAST_AXIS = tf.keep(tf.scalar(-1, 'int32'));
const REDUCTION = [FLOATS, attribute.integers('Tidx'), attribute.flag('keep_dims', true)];

export const rowMeans = (x: Tensor): Tensor => rawOp('Mean', [x, LAST_AXIS], REDUCTION);
export const rowSums = (x: Tensor): Tensor => rawOp('Sum', [x, LAST_AXIS], REDUCTION);

/** Of two matrices, or of two equal stacks of them. */
export function product(a: Tensor, b: Tensor, transposeA = false, transposeB = false): Tensor {
  const [op, flagA, flagB] =
    a.rank === 2 ? ['MatMul', 'transpose_a', 'transpose_b'] : ['BatchMatMulV2', 'adj_x', 'adj_y'];
  return rawOp(op, [a, b], [FLOATS, attribute.flag(flagA, transposeA), attribute.flag(flagB, transposeB)]);
}

const GATHER = [attribute.floats('Tparams'), attribute.integers('Tindices'), attribute.integers('Taxis')];
const FIRST_AXIS = tf.keep(tf.scalar(0, 'int32'));

/** `tf.gather` would read the indexes back from a GPU to check them. */
export const gather = (matrix: Tensor, indexes: Tensor): Tensor =>
  rawOp('GatherV2', [matrix, indexes, FIRST_AXIS], GATHER);
