import type { DataType, TypeOf } from './types.ts';

/** A range of the arena. At least `SLACK` readable bytes follow it. */
export interface Span {
  readonly address: number;
  readonly length: number;
}

/** Kernels load whole words and mask off the excess, so every buffer is followed by this many spare bytes. */
export const SLACK = 64;

export const VIEW_BYTES = 16;

/** How a column's values lie in memory. Kernels are generated for it. */
export interface ColumnLayout {
  readonly type: DataType;
  /** For strings and binaries; 32-bit offsets if absent. */
  readonly strings?: 'offsets64' | 'views';
  /** The column holds indices of this type, and the rest of the layout describes its dictionary. */
  readonly indices?: TypeOf<'integer'>;
}

/**
 * One column of a batch in the arena, flat and uncompressed. Its buffers are long enough for its rows;
 * what they contain is checked by `inspect`, morsel by morsel, before a kernel follows it.
 */
export interface Vector {
  /** Address of the validity bitmap, or 0 if no row is null. */
  readonly validity: number;
  /** Address of the values, bits, offsets, views or dictionary indices. */
  readonly values: number;
  /**
   * With offsets: the bytes, so that a string starts at `address + offset` and offsets may reach `length`.
   * With views: `length` pairs of uint32 (address, length), one for each data buffer.
   */
  readonly data?: Span;
  readonly dictionary?: Dictionary;
}

/** Already checked whole. It has at least one entry, so that index 0 can stand in under a null. */
export interface Dictionary extends Vector {
  /** Differs whenever the entries do. */
  readonly id: number;
  readonly length: number;
  /** Bytes in its longest string. */
  readonly longest: number;
}

/** Rows in the arena, with one vector for each column that the query reads. */
export interface Batch {
  readonly rows: number;
  readonly vectors: readonly Vector[];
  /** Arena bytes that it holds until it is released. */
  readonly bytes: number;
  release(): void;
}

/** One column of a result, as the buffers that Arrow writes. Padding and null slots are zero. */
export interface ResultColumn {
  readonly length: number;
  readonly nullCount: number;
  /** Empty if no row is null. */
  readonly validity: Uint8Array;
  /** Values or bits; 32-bit offsets for strings, binaries and lists. Aligned to 8 bytes. */
  readonly values: Uint8Array;
  /** The bytes of strings and binaries. */
  readonly data?: Uint8Array;
  /** The items of lists. */
  readonly items?: ResultColumn;
}

export interface ResultBatch {
  readonly rows: number;
  readonly columns: readonly ResultColumn[];
}
