import { join } from 'node:path';
import { range } from '../platform/collections.js';
import { InputError } from '../platform/errors.js';
import type { EncoderConfig } from './encoder-config.js';
import { Safetensors, type StoredTensor } from './safetensors.js';

export const WEIGHTS_FILE = 'model.safetensors';
export const WORD_EMBEDDINGS = 'embeddings.word_embeddings.weight';

export type Shapes = [name: string, shape: number[]][];

/** As PyTorch stores it: [outputs, inputs]. */
export function linearShapes(name: string, inputs: number, outputs: number): Shapes {
  return [
    [`${name}.weight`, [outputs, inputs]],
    [`${name}.bias`, [outputs]],
  ];
}

export function encoderShapes({
  width,
  layers,
  feedForwardWidth,
  vocabulary,
  positions,
  tokenTypes,
}: EncoderConfig): Shapes {
  const norm = (name: string): Shapes => ['weight', 'bias'].map((part) => [`${name}.LayerNorm.${part}`, [width]]);
  const layer = (name: string): Shapes => [
    ...['self.query', 'self.key', 'self.value', 'output.dense'].flatMap((part) =>
      linearShapes(`${name}.attention.${part}`, width, width),
    ),
    ...norm(`${name}.attention.output`),
    ...linearShapes(`${name}.intermediate.dense`, width, feedForwardWidth),
    ...linearShapes(`${name}.output.dense`, feedForwardWidth, width),
    ...norm(`${name}.output`),
  ];
  return [
    [WORD_EMBEDDINGS, [vocabulary, width]],
    ['embeddings.position_embeddings.weight', [positions, width]],
    ['embeddings.token_type_embeddings.weight', [tokenTypes, width]],
    ...norm('embeddings'),
    ...range(layers).flatMap((index) => layer(`encoder.layer.${index}`)),
  ];
}

/** Checkpoints with a task head prefix their names, and old ones call a layer norm's weights gamma and beta. */
function plainName(stored: string): string {
  return stored
    .replace(/^(?:bert|roberta)\./, '')
    .replace(/\.gamma$/, '.weight')
    .replace(/\.beta$/, '.bias');
}

/** The weights in an encoder's or a model's folder, under the names that transformers gives a bare encoder. */
export class WeightsFile {
  private readonly file: Safetensors;
  private readonly storedNames: Map<string, string>;

  constructor(
    folder: string,
    private readonly config: EncoderConfig,
  ) {
    this.file = new Safetensors(join(folder, WEIGHTS_FILE));
    this.storedNames = new Map(this.file.names().map((name) => [plainName(name), name]));
  }

  encoder(): Map<string, StoredTensor> {
    return this.tensors(encoderShapes(this.config));
  }

  tensors(shapes: Shapes): Map<string, StoredTensor> {
    return new Map(
      shapes.map(([name, shape]) => {
        const stored = this.storedNames.get(name) ?? name;
        const found = this.file.shape(stored);
        if (found.join() !== shape.join()) {
          const cause = `${stored} has shape [${found.join(', ')}], where [${shape.join(', ')}] is needed`;
          throw new InputError({ file: this.file.file, cause, fix: 'keep the files of one model together' });
        }
        return [name, { shape, values: () => this.file.read(stored) }];
      }),
    );
  }

  /** The embedding table is most of a multilingual encoder, and a corpus uses a small part of it. */
  wordEmbeddings(ids: readonly number[]): StoredTensor {
    return {
      shape: [ids.length, this.config.width],
      values: () => this.file.readRows(this.storedNames.get(WORD_EMBEDDINGS)!, ids),
    };
  }

  close(): void {
    this.file.close();
  }
}
