import { attribute, constant, differentiable, FLOATS, rawOp, type Tensor, tf } from './tensorflow.js';

/** Looks a weight up by its name. */
export type Weights = (name: string) => Tensor;

/** Zeroes a random share of a tensor in training, and does nothing otherwise. */
export type Dropout = (x: Tensor) => Tensor;

function product(a: Tensor, b: Tensor, transposeA: boolean, transposeB: boolean): Tensor {
  return rawOp(
    'MatMul',
    [a, b],
    [FLOATS, attribute.flag('transpose_a', transposeA), attribute.flag('transpose_b', transposeB)],
  );
}

const columnSums = (x: Tensor): Tensor => rawOp('BiasAddGrad', [x]);

/** [rows, inputs] -> [rows, outputs] */
export function linear(x: Tensor, weights: Weights, name: string): Tensor {
  const [weight, bias] = [weights(`${name}.weight`), weights(`${name}.bias`)];
  return differentiable([x, weight, bias], () => ({
    value: rawOp('BiasAdd', [product(x, weight, false, true), bias]),
    saved: [x, weight],
    gradients: (dy, [x, weight]) => [product(dy, weight, false, false), product(dy, x, true, false), columnSums(dy)],
  }));
}

/** Normalises each row of [rows, width]. */
export function layerNorm(x: Tensor, weights: Weights, name: string, epsilon: number): Tensor {
  const [gain, bias] = [weights(`${name}.LayerNorm.weight`), weights(`${name}.LayerNorm.bias`)];
  const rowMeans = (matrix: Tensor): Tensor => tf.mean(matrix, 1, true);
  return differentiable([x, gain, bias], () => {
    const centred = tf.sub(x, rowMeans(x));
    const inverseDeviation = tf.rsqrt(tf.add(rowMeans(tf.square(centred)), constant(epsilon)));
    const normal = tf.mul(centred, inverseDeviation);
    return {
      value: rawOp('BiasAdd', [tf.mul(normal, gain), bias]),
      saved: [normal, inverseDeviation, gain],
      gradients(dy, [normal, inverseDeviation, gain]) {
        const scaled = tf.mul(dy, gain);
        const along = tf.mul(normal, rowMeans(tf.mul(scaled, normal)));
        const dx = tf.mul(tf.sub(tf.sub(scaled, rowMeans(scaled)), along), inverseDeviation);
        return [dx, columnSums(tf.mul(dy, normal)), columnSums(dy)];
      },
    };
  });
}

/** x Φ(x), with the exact normal distribution function, as BERT has it. */
export function gelu(x: Tensor): Tensor {
  return differentiable([x], () => {
    const scaled = tf.mul(x, constant(Math.SQRT1_2));
    const cumulative = tf.add(tf.mul(tf.erf(scaled), constant(0.5)), constant(0.5));
    return {
      value: tf.mul(x, cumulative),
      saved: [scaled, cumulative],
      gradients(dy, [scaled, cumulative]) {
        const density = tf.exp(tf.sub(constant(-Math.log(Math.PI) / 2), tf.square(scaled)));
        return [tf.mul(dy, tf.add(cumulative, tf.mul(scaled, density)))];
      },
    };
  });
}

export const indexesOf = (rows: ArrayLike<number>): Tensor => tf.tensor1d(Int32Array.from(rows), 'int32');

const GATHER = [attribute.floats('Tparams'), attribute.integers('Tindices'), attribute.integers('Taxis')];

/** Not taped. `tf.gather` would read the indexes back from a GPU to check them. */
export function gather(matrix: Tensor, indexes: Tensor): Tensor {
  return rawOp('GatherV2', [matrix, indexes, tf.scalar(0, 'int32')], GATHER);
}

/** The given rows of a matrix. A row may be taken more than once. */
export function takeRows(matrix: Tensor, rows: ArrayLike<number>): Tensor {
  const count = matrix.shape[0];
  return differentiable([matrix], () => {
    const indexes = indexesOf(rows);
    return {
      value: gather(matrix, indexes),
      saved: [indexes],
      gradients: (dy, [indexes]) => [tf.unsortedSegmentSum(dy, indexes as never, count)],
    };
  });
}

export const noDropout: Dropout = (x) => x;

/** The masks depend on `seed` and the order of calls alone, so a resumed run draws the same ones. */
export function seededDropout(rate: number, seed: number): Dropout {
  if (rate === 0) return noDropout;
  const attributes = [attribute.floats('dtype'), attribute.integers('T'), attribute.integers('Tseed')];
  let calls = 0;
  return (x) =>
    differentiable([x], () => {
      const uniform = rawOp(
        'StatelessRandomUniform',
        [tf.tensor1d(x.shape, 'int32'), tf.tensor1d([seed, calls++], 'int32')],
        attributes,
      );
      const mask = tf.mul(tf.floor(tf.add(uniform, constant(1 - rate))), constant(1 / (1 - rate)));
      return { value: tf.mul(x, mask), saved: [mask], gradients: (dy, [mask]) => [tf.mul(dy, mask)] };
    });
}
