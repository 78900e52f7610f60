import { byteWidth, type DataType } from '../core/types.ts';
import type { ResultColumn, Span, Vector } from '../core/vectors.ts';
import type { Arena } from '../memory/arena.ts';
import type { Lease } from '../memory/lease.ts';
import { type Extent, load, type SpillFile, spill } from '../memory/spill.ts';

/** A finished column, laid out plainly. */
export interface WrittenVector extends Vector {
  readonly length: number;
  readonly nullCount: number;
  readonly items?: WrittenVector;
}

export interface WrittenBatch {
  readonly rows: number;
  readonly vectors: readonly WrittenVector[];
  /** Of a state's rows. */
  readonly checksum: bigint;
  readonly bucket?: number;
  /** It is on disk, and its addresses mean nothing until it is loaded. */
  readonly extents?: readonly Extent[];
}

function valueBytes(type: DataType, length: number): number {
  if (type.kind === 'null') return 0;
  if (type.kind === 'boolean') return Math.ceil(length / 8);
  const width = byteWidth(type);
  return width === undefined ? (length + 1) * 4 : length * width;
}

/** The batch with each of its buffers wherever `move` puts it. */
function moveBuffers(types: readonly DataType[], batch: WrittenBatch, move: (buffer: Span) => number): WrittenBatch {
  const moved = (type: DataType, vector: WrittenVector): WrittenVector => {
    const { length, validity, values, data, items } = vector;
    return {
      ...vector,
      validity: validity && move({ address: validity, length: Math.ceil(length / 8) }),
      values: move({ address: values, length: valueBytes(type, length) }),
      data: data && { address: move(data), length: data.length },
      items: type.kind === 'list' ? moved(type.item, items!) : undefined,
    };
  };
  return { ...batch, vectors: batch.vectors.map((vector, i) => moved(types[i]!, vector)) };
}

export function freeBatch(lease: Lease, types: readonly DataType[], batch: WrittenBatch): void {
  moveBuffers(types, batch, ({ address }) => {
    lease.free(address);
    return address;
  });
}

export function spillBatch(lease: Lease, file: SpillFile, types: readonly DataType[], batch: WrittenBatch): WrittenBatch {
  const extents: Extent[] = [];
  moveBuffers(types, batch, (buffer) => extents.push(spill(lease.arena, file, [buffer])));
  freeBatch(lease, types, batch);
  return { ...batch, extents };
}

/** A copy in memory, which goes to `freeBatch` after use. */
export function loadBatch(lease: Lease, file: SpillFile, types: readonly DataType[], batch: WrittenBatch): WrittenBatch {
  const extents = batch.extents!.values();
  return moveBuffers(types, { ...batch, extents: undefined }, ({ length }) => {
    const address = lease.allocate(length);
    load(lease.arena, file, extents.next().value!, address);
    return address;
  });
}

export function viewColumn(arena: Arena, type: DataType, vector: WrittenVector): ResultColumn {
  const { length, nullCount, data, items } = vector;
  return {
    length,
    nullCount,
    validity: arena.slice(vector.validity, nullCount === 0 ? 0 : Math.ceil(length / 8)),
    values: arena.slice(vector.values, valueBytes(type, length)),
    data: data && arena.slice(data.address, data.length),
    items: type.kind === 'list' ? viewColumn(arena, type.item, items!) : undefined,
  };
}
