import { byteWidth, type DataType } from '../../core/types.ts';
import { type ColumnLayout, type Vector, VIEW_BYTES } from '../../core/vectors.ts';
import type { Arena } from '../../memory/arena.ts';
import {
  type I32,
  i32,
  int64,
  integerStorage,
  onEntry,
  reuse,
  type Storage,
  uint16,
  uint32,
  type Value,
  vector128,
} from '../../wasm/index.ts';
import { addressOfView } from '../inspect/views.ts';
import { lowBits } from '../keys/bits.ts';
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

type Buffer = keyof ReturnType<typeof Buffers.at>;

/** Reads a bound column. Every offset, view and index that it follows has passed `inspect`. */
export class ColumnReader {
  private readonly name: string;
  private readonly layout: ColumnLayout;
  private readonly shape: ColumnShape;
  private readonly own: (buffer: Buffer) => I32;
  private readonly dictionary: (buffer: Buffer) => I32;

  /** `columns` gives the address that was passed to `bindColumn`. */
  constructor(columns: () => I32, index: number, layout: ColumnLayout, shape: ColumnShape) {
    const buffersAt = (offset: number) => (buffer: Buffer) =>
      onEntry(`column.${offset}.${buffer}`, () => Buffers.at(columns(), offset)[buffer].get());
    this.name = `column.${index}`;
    this.layout = layout;
    this.shape = shape;
    this.own = buffersAt(index * COLUMN_BYTES);
    this.dictionary = buffersAt(index * COLUMN_BYTES + Buffers.bytes);
  }

  /** With an `offset`, the row lies that far into the block that starts at `row`, and shares loads with the others. */
  read(row: I32, offset?: number): SqlValue {
    if (this.layout.type.kind === 'null') return SqlValue.null(this.layout.type);
    if (this.layout.indices === undefined) return this.value(this.own, row, offset, this.isNull(row, offset));
    const { index, isNull } = this.index(row, offset);
    return this.entry(index, isNull);
  }

  /** The row's position in the dictionary; 0 under a null. */
  index(row: I32, offset?: number): { index: I32; isNull: I32 | undefined } {
    const isNull = this.isNull(row, offset);
    const type = { kind: 'integer', bits: this.layout.indices!.bits, signed: false } as const;
    const index = this.slot(type, this.own('values'), row, offset).integer.toI32();
    return { index: isNull?.select(i32(0), index) ?? index, isNull };
  }

  entry(index: I32, isNull: I32 | undefined): SqlValue {
    const isNullEntry = this.shape.nullEntries
      ? validBits(this.dictionary, index).and(1).isZero()
      : undefined;
    return this.value(this.dictionary, index, undefined, anyOf([isNull, isNullEntry]));
  }

  private isNull(row: I32, offset: number | undefined): I32 | undefined {
    if (!this.shape.nullRows) return undefined;
    return this.bitAt('validity', () => validBits(this.own, row), offset).isZero();
  }

  private value(
    buffers: (buffer: Buffer) => I32,
    row: I32,
    offset: number | undefined,
    isNull: I32 | undefined,
  ): SqlValue {
    const { type, strings } = this.layout;
    const values = buffers('values');
    const elementOf = (array: I32, bytes: number): I32 =>
      array.add(row.mul(bytes)).add((offset ?? 0) * bytes);
    const width = byteWidth(type);
    if (type.kind === 'boolean') {
      const bit = this.bitAt('values', () => bitsFrom(values.add(row.shrU(3)), row), offset);
      return new SqlValue(type, [bit.ne(0)], isNull);
    }
    if (this.shape.uniform) {
      const { longest } = this.shape;
      return SqlValue.ofBytes(
        type,
        { address: elementOf(buffers('data'), longest), length: i32(longest) },
        isNull,
      );
    }
    if (width === undefined) {
      const offsetWidth = strings === 'offsets64' ? 8 : 4;
      const bytes =
        strings === 'views'
          ? viewedBytes(elementOf(values, VIEW_BYTES), buffers('data'), isNull)
          : offsetBytes(elementOf(values, offsetWidth), offsetWidth, buffers('data'));
      return SqlValue.ofBytes(type, bytes, isNull);
    }
    if (type.kind !== 'fixedBinary') return this.slot(type, values, row, offset).withNull(isNull);
    return SqlValue.ofBytes(type, { address: elementOf(values, width), length: i32(width) }, isNull);
  }

  private bitAt(bitmap: string, loadBits: () => I32, offset: number | undefined): I32 {
    return offset === undefined
      ? loadBits().and(1)
      : reuse(`${this.name}.${bitmap}`, loadBits).and(1 << offset);
  }

  private slot(type: DataType, values: I32, row: I32, offset: number | undefined): SqlValue {
    const width = byteWidth(type)!;
    const start = values.add(row.mul(width));
    const place = (offset ?? 0) * width;
    const shared = <T extends Value>(storage: Storage<T>): T => {
      const at = place - (place % storage.bytes);
      return reuse(`${this.name}.${at}`, () => storage.load(start, at));
    };
    if (offset === undefined || width > 8 || (type.kind === 'float' && width < 8))
      return loadSlot(type, start, place);
    if (width === 8) {
      const pair = shared(vector128);
      return new SqlValue(type, [
        type.kind === 'float' ? pair.f64Lane(offset % 2) : pair.i64Lane(offset % 2),
      ]);
    }
    const word = shared(int64);
    const [below, above] = [(place % 8) * 8, 64 - ((place % 8) + width) * 8];
    if (type.kind === 'integer' && !type.signed)
      return new SqlValue(type, [lowBits(word.shrU(below), width * 8)]);
    return new SqlValue(type, [
      above === 32 && below === 0 ? word.signedLowHalf() : word.shl(above).shr(above + below),
    ]);
  }
}

/** The row's bit, lowest, and those of at least eight rows after it. */
function bitsFrom(byteAddress: I32, row: I32): I32 {
  return uint16.load(byteAddress).shrU(row.and(7));
}

function validBits(buffers: (buffer: Buffer) => I32, row: I32): I32 {
  return bitsFrom(buffers('validity').add(row.shrU(3).and(buffers('validityMask'))), row);
}

function offsetBytes(at: I32, width: 4 | 8, data: I32): Bytes {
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
  return { address: addressOfView(view, length, dataBuffers), length };
}
