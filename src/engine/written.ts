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
  /** It has been packed: all its buffers lie in this one allocation. */
  readonly block?: Span;
  /** Its block is on disk, and its addresses mean nothing until it is loaded. */
  readonly extent?: Extent;
}

/** Some readers cannot make out a list column from a stream without any batch. */
export function emptyBatch(types: readonly DataType[]): WrittenBatch {
  // The first bytes of the arena are zero, and serve as the one offset.
  const empty = (type: DataType): WrittenVector => ({
    length: 0,
    nullCount: 0,
    validity: 0,
    values: 0,
    data: { address: 0, length: 0 },
    items: type.kind === 'list' ? empty(type.item) : undefined,
  });
  return { rows: 0, vectors: types.map(empty), checksum: 0n };
}

function valueBytes(type: DataType, length: number): number {
  if (type.kind === 'null') return 0;
  if (type.kind === 'boolean') return Math.ceil(length / 8);
  const width = byteWidth(type);
  return width === undefined ? (length + 1) * 4 : length * width;
}

/** The batch with each of its buffers wherever `move` puts it. */
function moveBuffers(
  types: readonly DataType[],
  batch: WrittenBatch,
  move: (buffer: Span) => number,
): WrittenBatch {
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

function buffersOf(types: readonly DataType[], batch: WrittenBatch): Span[] {
  const buffers: Span[] = [];
  moveBuffers(types, batch, (buffer) => buffers.push(buffer));
  return buffers;
}

export function freeBatch(lease: Lease, types: readonly DataType[], batch: WrittenBatch): void {
  for (const { address } of batch.block ? [batch.block] : buffersOf(types, batch)) lease.free(address);
}

/** Moves a batch into one allocation, so that a small one does not hold a page for each buffer. */
export function packBatch(lease: Lease, types: readonly DataType[], batch: WrittenBatch): WrittenBatch {
  if (batch.block) return batch;
  const padded = ({ length }: Span): number => Math.ceil(length / 8) * 8;
  const length = buffersOf(types, batch).reduce((sum, buffer) => sum + padded(buffer), 0);
  const address = lease.allocate(length);
  let end = address;
  const packed = moveBuffers(types, batch, (buffer) => {
    lease.arena.write(end, lease.arena.slice(buffer.address, buffer.length));
    end += padded(buffer);
    return end - padded(buffer);
  });
  freeBatch(lease, types, batch);
  return { ...packed, block: { address, length } };
}

export function spillBatch(
  lease: Lease,
  file: SpillFile,
  types: readonly DataType[],
  batch: WrittenBatch,
): WrittenBatch {
  const packed = packBatch(lease, types, batch);
  const extent = spill(lease.arena, file, [packed.block!]);
  freeBatch(lease, types, packed);
  return { ...packed, extent };
}

/** A copy in memory of a spilled batch, which goes to `freeBatch` after use. */
export function loadBatch(
  lease: Lease,
  file: SpillFile,
  types: readonly DataType[],
  batch: WrittenBatch,
): WrittenBatch {
  const { address: old, length } = batch.block!;
  const address = lease.allocate(length);
  load(lease.arena, file, batch.extent!, address);
  const moved = moveBuffers(types, batch, (buffer) => buffer.address - old + address);
  return { ...moved, block: { address, length }, extent: undefined };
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
