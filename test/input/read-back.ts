import { uint16ToFloat64 } from 'apache-arrow/util/math';
import type { ColumnPath, InputField } from '../../src/core/schema.ts';
import { byteWidth } from '../../src/core/types.ts';
import type { ColumnLayout, Vector } from '../../src/core/vectors.ts';
import type { Input } from '../../src/engine/api.ts';
import { openSource } from '../../src/engine/input/index.ts';
import { inspect } from '../../src/kernel/inspect/index.ts';
import { OWNERS_ADDRESS, PAGE_BITS } from '../../src/memory/arena.ts';
import type { Lease } from '../../src/memory/lease.ts';
import type { Value } from '../support/table.ts';
import { openSession, type SessionSetup } from './session.ts';

export interface ReadBack {
  /** By name, with a dot after each struct. */
  readonly columns: Record<string, Value[]>;
  /** The same in order, since names can repeat. */
  readonly values: Value[][];
  readonly batchRows: number[];
  readonly peakBytes: number;
}

/** Follows the vectors of every readable column as a kernel would, and fails if that leaves the request's pages. */
export async function readBack(
  input: Input,
  setup: SessionSetup & { only?: string[] } = {},
): Promise<ReadBack> {
  const session = openSession(setup);
  const { lease } = session;
  const source = await openSource(session, input).catch((error) => {
    session.close();
    throw error;
  });
  try {
    const leaves = leavesOf(source.fields).filter(({ name }) => setup.only?.includes(name) ?? true);
    const values = leaves.map((): Value[] => []);
    const batchRows = [];
    for await (const batch of source.batches(leaves.map(({ path }) => path))) {
      for (const [i, { name, path }] of leaves.entries()) {
        const [layout, vector] = [source.layoutOf(path), batch.vectors[i]!];
        inspect(lease.arena, name, layout, vector, 0, batch.rows);
        for (let row = 0; row < batch.rows; row++) values[i]!.push(valueAt(lease, layout, vector, row));
      }
      batchRows.push(batch.rows);
      batch.release();
    }
    const columns = Object.fromEntries(leaves.map(({ name }, i) => [name, values[i]!]));
    await source.close();
    if (lease.heldBytes > 0) throw new Error(`${lease.heldBytes} bytes are still held`);
    return { columns, values, batchRows, peakBytes: lease.peakBytes };
  } finally {
    await source.close();
    session.close();
  }
}

/** Chunks in one buffer that is overwritten each time, as an input is allowed to do. */
export async function* inChunks(bytes: Uint8Array, size: number): AsyncIterable<Uint8Array> {
  const chunk = new Uint8Array(size);
  for (let at = 0; at < bytes.length; at += size) {
    const piece = bytes.subarray(at, at + size);
    chunk.set(piece);
    yield chunk.subarray(0, piece.length);
  }
  chunk.fill(0xee);
}

export function leavesOf(fields: readonly InputField[]): { name: string; path: ColumnPath }[] {
  return fields.flatMap(({ name, type }, i) => {
    if (type.kind === 'unsupported') return [];
    if (type.kind !== 'struct') return [{ name, path: [i] }];
    return leavesOf(type.fields).map((leaf) => ({ name: `${name}.${leaf.name}`, path: [i, ...leaf.path] }));
  });
}

function valueAt(lease: Lease, layout: ColumnLayout, vector: Vector, row: number): Value {
  const { arena } = lease;
  const read = (address: number, length: number): Buffer => {
    const isOwned = (at: number): boolean =>
      arena.words[OWNERS_ADDRESS / 4 + (at >>> PAGE_BITS)] === lease.owner;
    if (length > 0 && !(isOwned(address) && isOwned(address + length - 1)))
      throw new Error('A foreign page is read');
    return arena.slice(address >>> 0, length);
  };
  const bit = (bitmap: number): boolean => ((read(bitmap + (row >>> 3), 1)[0]! >> (row & 7)) & 1) === 1;
  const slot = (width: number, index = row): Buffer => read(vector.values + index * width, width);
  const { type, strings, indices } = layout;

  if (vector.validity !== 0 && !bit(vector.validity)) return null;
  if (indices) {
    const index = Number(integerOf(slot(indices.bits / 8), indices.signed));
    return valueAt(lease, { type, strings }, vector.dictionary!, index);
  }
  if (type.kind === 'null') return null;
  if (type.kind === 'boolean') return bit(vector.values);
  if (type.kind === 'string' || type.kind === 'binary') {
    let bytes: Buffer;
    if (strings === 'views') {
      const [length, , buffer, offset] = [0, 4, 8, 12].map((at) => slot(16).readUInt32LE(at));
      bytes =
        length! <= 12
          ? slot(16).subarray(4, 4 + length!)
          : read(read(vector.data!.address + 8 * buffer!, 4).readUInt32LE() + offset!, length!);
    } else {
      const [start, end] = [row, row + 1].map((i) => Number(integerOf(slot(strings ? 8 : 4, i), true)));
      bytes = read(vector.data!.address + start!, end! - start!);
    }
    return type.kind === 'string' ? bytes.toString() : new Uint8Array(bytes);
  }
  const bytes = slot(byteWidth(type)!);
  if (type.kind === 'fixedBinary') return new Uint8Array(bytes);
  if (type.kind !== 'float') return integerOf(bytes, type.kind !== 'integer' || type.signed);
  if (type.bits === 16) return uint16ToFloat64(bytes.readUInt16LE());
  return type.bits === 32 ? bytes.readFloatLE() : bytes.readDoubleLE();
}

function integerOf(bytes: Buffer, signed: boolean): bigint {
  const value = bytes.reduceRight((high, byte) => (high << 8n) | BigInt(byte), 0n);
  return signed ? BigInt.asIntN(8 * bytes.length, value) : value;
}
