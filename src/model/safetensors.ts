import { closeSync, fstatSync, openSync, readSync } from 'node:fs';
import { sum } from '../platform/collections.js';
import { InputError } from '../platform/errors.js';
import { requireFile, writeWhole } from '../platform/files.js';

const HEADER_LIMIT = 100 * 2 ** 20;
const BYTES: Record<string, number> = { F32: 4, F16: 2, BF16: 2 };

interface Entry {
  dtype: string;
  shape: number[];
  data_offsets: [number, number];
}

/** A tensor whose values are fetched only when they are written, so that a model is never in memory twice. */
export interface StoredTensor {
  shape: number[];
  values(): Float32Array;
}

export function sizeOf(shape: readonly number[]): number {
  return shape.reduce((size, length) => size * length, 1);
}

function fromHalf(bits: number): number {
  const [sign, exponent, fraction] = [bits & 0x8000 ? -1 : 1, (bits >> 10) & 31, (bits & 1023) / 1024];
  if (exponent === 31) return fraction ? NaN : sign * Infinity;
  return sign * (exponent === 0 ? fraction * 2 ** -14 : (1 + fraction) * 2 ** (exponent - 15));
}

function toFloats(bytes: ArrayBuffer, dtype: string): Float32Array {
  if (dtype === 'F32') return new Float32Array(bytes);
  const halves = new Uint16Array(bytes);
  if (dtype === 'BF16') return new Float32Array(new Uint32Array(halves).map((bits) => bits << 16).buffer);
  return new Float32Array(halves).map(fromHalf);
}

/** Reads tensors, or single rows of one, straight from the file. */
export class Safetensors {
  readonly metadata: Record<string, string>;
  private readonly entries: Map<string, Entry>;
  private readonly descriptor: number;
  private readonly dataStart: number;

  constructor(readonly file: string) {
    requireFile(file);
    this.descriptor = openSync(file, 'r');
    try {
      const length = Number(Buffer.from(this.bytes(0, 8)).readBigUInt64LE());
      if (length > HEADER_LIMIT) throw new RangeError('no header');
      const { __metadata__ = {}, ...entries } = JSON.parse(Buffer.from(this.bytes(8, length)).toString()) as Record<
        string,
        unknown
      >;
      this.metadata = __metadata__ as Record<string, string>;
      this.entries = new Map(Object.entries(entries as Record<string, Entry>));
      this.dataStart = 8 + length;
      const end = Math.max(0, ...[...this.entries.values()].map(({ data_offsets }) => data_offsets[1]));
      if (this.dataStart + end > fstatSync(this.descriptor).size) throw new RangeError('cut off');
    } catch {
      this.close();
      throw new InputError({ file, cause: 'not a whole safetensors file', fix: 'copy or download it again' });
    }
  }

  names(): string[] {
    return [...this.entries.keys()];
  }

  shape(name: string): number[] {
    return this.entry(name).shape;
  }

  read(name: string): Float32Array {
    const {
      dtype,
      data_offsets: [start, end],
    } = this.entry(name);
    return toFloats(this.bytes(this.dataStart + start, end - start), dtype);
  }

  /** The given rows of a matrix, one after another. */
  readRows(name: string, rows: readonly number[]): Float32Array {
    const {
      dtype,
      shape,
      data_offsets: [start],
    } = this.entry(name);
    const rowBytes = shape[1]! * BYTES[dtype]!;
    const bytes = new Uint8Array(rows.length * rowBytes);
    rows.forEach((row, place) =>
      readSync(this.descriptor, bytes, place * rowBytes, rowBytes, this.dataStart + start + row * rowBytes),
    );
    return toFloats(bytes.buffer, dtype);
  }

  close(): void {
    closeSync(this.descriptor);
  }

  private entry(name: string): Entry {
    const entry = this.entries.get(name);
    if (entry && BYTES[entry.dtype]) return entry;
    const cause = entry ? `${name} is stored as ${entry.dtype}` : `there is no tensor ${name}`;
    throw new InputError({ file: this.file, cause, fix: 'use whole weights in F32, F16 or BF16' });
  }

  private bytes(position: number, length: number): ArrayBuffer {
    const bytes = new Uint8Array(length);
    readSync(this.descriptor, bytes, 0, length, position);
    return bytes.buffer;
  }
}

export function writeSafetensors(
  file: string,
  tensors: ReadonlyMap<string, StoredTensor>,
  metadata: Record<string, string>,
): Promise<void> {
  const sizes = [...tensors.values()].map(({ shape }) => 4 * sizeOf(shape));
  const entries = [...tensors].map(([name, { shape }], index): [string, Entry] => {
    const start = sum(sizes.slice(0, index));
    return [name, { dtype: 'F32', shape, data_offsets: [start, start + sizes[index]!] }];
  });
  const json = Buffer.from(JSON.stringify({ __metadata__: metadata, ...Object.fromEntries(entries) }));
  const header = Buffer.alloc(8 + Math.ceil(json.length / 8) * 8, ' ');
  header.writeBigUInt64LE(BigInt(header.length - 8));
  json.copy(header, 8);

  function* content(): Generator<Uint8Array> {
    yield header;
    for (const tensor of tensors.values()) {
      const values = tensor.values();
      yield new Uint8Array(values.buffer, values.byteOffset, values.byteLength);
    }
  }
  return writeWhole(file, content());
}
