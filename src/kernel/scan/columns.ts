import { byteWidth } from '../../core/types.ts';
import type { ColumnLayout, Vector } from '../../core/vectors.ts';
import type { Arena } from '../../memory/arena.ts';
import { choose, I32, i32, integerStorage, onEntry, uint8, uint32 } from '../../wasm/index.ts';
import { struct } from '../runtime/struct.ts';
import type { ColumnShape } from '../shape.ts';
import { loadSlot } from '../values/slots.ts';
import { anyOf, type Bytes, SqlValue } from '../values/value.ts';

/** Where the buffers of a vector or a dictionary are. Without a bitmap, `validityMask` pins reads to `ones`. */
const Buffers = struct('validity', 'validityMask', 'values', 'data', 'ones');

/** A column takes two `Buffers`: its own and its dictionary's. */
export const COLUMN_BYTES = 2 * Buffers.bytes;

/** Tells kernels where a column is, with its strings `shift` bytes further on. */
export function bindColumn(
  arena: Arena,
  columns: number,
  index: number,
  vector: Vector,
  shift: number,
): void {
  for (const [i, part] of [vector, vector.dictionary].entries()) {
    if (part === undefined) continue;
    const buffers = Buffers.view(arena, columns + index * COLUMN_BYTES + i * Buffers.bytes);
    buffers.ones = ~0;
    buffers.validity = part.validity || buffers.address + Buffers.bytes - 4;
    buffers.validityMask = part.validity === 0 ? 0 : ~0;
    buffers.values = part.values;
    buffers.data = (part.data?.address ?? 0) + shift;
  }
}

const VIEW_BYTES = 16;
const LONGEST_INLINE_VIEW = 12;

type Buffer = keyof ReturnType<typeof Buffers.at>;

/** Reads a bound column. Every offset, view and index that it follows has passed `inspect`. */
export class ColumnReader {
  private readonly layout: ColumnLayout;
  private readonly shape: ColumnShape;
  private readonly own: (buffer: Buffer) => I32;
  private readonly dictionary: (buffer: Buffer) => I32;

  /** `columns` gives the address that was passed to `bindColumn`. */
  constructor(columns: () => I32, index: number, layout: ColumnLayout, shape: ColumnShape) {
    const buffersAt = (offset: number) => (buffer: Buffer) =>
      onEntry(`column.${offset}.${buffer}`, () => Buffers.at(columns(), offset)[buffer].get());
    this.layout = layout;
    this.shape = shape;
    this.own = buffersAt(index * COLUMN_BYTES);
    this.dictionary = buffersAt(index * COLUMN_BYTES + Buffers.bytes);
  }

  read(row: I32): SqlValue {
    if (this.layout.type.kind === 'null') return SqlValue.null(this.layout.type);
    if (this.layout.indices === undefined) return this.value(this.own, row, this.isNull(row));
    const { index, isNull } = this.index(row);
    return this.entry(index, isNull);
  }

  /** The row's position in the dictionary; 0 under a null. */
  index(row: I32): { index: I32; isNull: I32 | undefined } {
    const isNull = this.isNull(row);
    const index = integerStorage(this.layout.indices!.bits / 8, false)
      .element(this.own('values'), row)
      .get()
      .toI32();
    return { index: isNull?.select(i32(0), index) ?? index, isNull };
  }

  entry(index: I32, isNull: I32 | undefined): SqlValue {
    const isNullEntry = this.shape.nullEntries ? isUnset(this.dictionary, index) : undefined;
    return this.value(this.dictionary, index, anyOf([isNull, isNullEntry]));
  }

  private isNull(row: I32): I32 | undefined {
    return this.shape.nullRows ? isUnset(this.own, row) : undefined;
  }

  private value(buffers: (buffer: Buffer) => I32, row: I32, isNull: I32 | undefined): SqlValue {
    const { type, strings } = this.layout;
    const values = buffers('values');
    if (type.kind === 'boolean') return new SqlValue(type, [bit(values.add(row.shrU(3)), row)], isNull);
    const width = byteWidth(type);
    if (this.shape.uniform) {
      const length = i32(this.shape.longest);
      return SqlValue.ofBytes(type, { address: buffers('data').add(row.mul(length)), length }, isNull);
    }
    if (width === undefined) {
      const bytes =
        strings === 'views'
          ? viewedBytes(values.add(row.mul(VIEW_BYTES)), buffers('data'), isNull)
          : offsetBytes(values, row, strings === 'offsets64' ? 8 : 4, buffers('data'));
      return SqlValue.ofBytes(type, bytes, isNull);
    }
    const address = values.add(row.mul(width));
    if (type.kind === 'fixedBinary') return SqlValue.ofBytes(type, { address, length: i32(width) }, isNull);
    return loadSlot(type, address).withNull(isNull);
  }
}

function bit(byteAddress: I32, row: I32): I32 {
  return uint8.load(byteAddress).shrU(row.and(7)).and(1);
}

function isUnset(buffers: (buffer: Buffer) => I32, row: I32): I32 {
  return bit(buffers('validity').add(row.shrU(3).and(buffers('validityMask'))), row).xor(1);
}

function offsetBytes(offsets: I32, row: I32, width: 4 | 8, data: I32): Bytes {
  const at = offsets.add(row.mul(width));
  if (width === 8) {
    // Addresses wrap at 32 bits, so the low halves are enough.
    const start = uint32.load(at);
    return { address: data.add(start), length: uint32.load(at, 8).sub(start) };
  }
  const both = integerStorage(8, false).load(at);
  return { address: data.add(both.toI32()), length: both.shrU(32).toI32().sub(both.toI32()) };
}

function viewedBytes(view: I32, dataBuffers: I32, isNull: I32 | undefined): Bytes {
  const stated = uint32.load(view);
  const length = isNull?.select(i32(0), stated) ?? stated;
  const address = choose(
    I32,
    length.leU(LONGEST_INLINE_VIEW),
    () => view.add(4),
    () => uint32.load(dataBuffers.add(uint32.load(view, 8).mul(8))).add(uint32.load(view, 12)),
  );
  return { address, length };
}
