import { int64At } from '../../arrow/read/flatbuffer.ts';
import { type ColumnBuffers, type Extent, offsetBytes } from '../../arrow/read/record-batch.ts';
import { malformedColumn } from '../../core/malformed.ts';
import type { Store } from './stores.ts';

/** A signed integer of 2, 4 or 8 bytes. */
export function integerAt(bytes: Buffer, position: number, width: number): number {
  return width === 8 ? int64At(bytes, position) : bytes.readIntLE(position, width);
}

/** The part of the data buffer that `rows` strings span, given the address of their offsets in `bytes`. */
export function stringRange(buffers: ColumnBuffers, bytes: Buffer, address: number, rows: number): Extent {
  const width = offsetBytes(buffers.layout);
  const first = integerAt(bytes, address, width);
  const last = integerAt(bytes, address + rows * width, width);
  if (first < 0 || last < first || last > buffers.data[0]!.length) {
    throw malformedColumn(buffers.column.name, 'has offsets that decrease or point outside its data');
  }
  return { position: first, length: last - first };
}

/** One bitmap for rows that are null in any of several. `from` is a multiple of 8. */
export function mergeValidity(store: Store, bitmaps: readonly Extent[], from: number, to: number): Buffer {
  const [first, ...others] = bitmaps.map(({ position }) =>
    store.read(position + from / 8, Math.ceil((to - from) / 8)),
  );
  if (others.length === 0) return first!;
  const merged = Buffer.from(first!);
  for (const other of others) for (let i = 0; i < merged.length; i++) merged[i]! &= other[i]!;
  return merged;
}

// The four 32-bit words of a view whose string is not inline.
export const VIEW = { length: 0, buffer: 2, offset: 3, words: 4, maxInline: 12 } as const;

/** The data buffer that holds the whole string of the view at `words[at]`, if there is one. */
export function bufferOfView(words: Uint32Array, at: number, data: readonly Extent[]): number | undefined {
  const index = words[at + VIEW.buffer]!;
  const end = words[at + VIEW.offset]! + words[at + VIEW.length]!;
  return index < data.length && end <= data[index]!.length ? index : undefined;
}
