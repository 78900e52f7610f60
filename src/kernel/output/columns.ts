import { SwissaggError } from '../../core/errors.ts';
import { byteWidth, type DataType } from '../../core/types.ts';
import type { Lease } from '../../memory/lease.ts';
import { fillMemory, forRange, I32, i32, increment, onEntry, uint8, uint32, when } from '../../wasm/index.ts';
import { hostFunction } from '../runtime/host.ts';
import { struct } from '../runtime/struct.ts';
import { copyPadded } from '../values/bytes.ts';
import { listItem, storeSlot } from '../values/slots.ts';
import type { Bytes, SqlValue } from '../values/value.ts';
import { zeroUnderNull } from '../values/value.ts';

/**
 * An Arrow column being written. `used` and `room` count the bytes of its strings, or the items of its lists,
 * whose column `data` then points to. Its bitmaps start out all ones.
 */
export const OutputColumn = struct(
  'validity',
  'values',
  'nullCount',
  'data',
  'used',
  'room',
  'width',
  'padding',
);

/** `width` for booleans, which take a bit. */
const BITS = 0;
/** Arrow's offsets are signed. */
const LARGEST_COLUMN = 2 ** 31 - 2 ** 16;

const ONES = new Uint8Array(1024).fill(0xff);

type View = ReturnType<typeof OutputColumn.view>;

export function valueWidth(type: DataType): number {
  return type.kind === 'boolean' || type.kind === 'null' ? BITS : (byteWidth(type) ?? 4);
}

/** Gives a column room for `rows`, keeping the first `kept`. Offsets need one more than there are rows. */
export function resizeColumn(lease: Lease, column: View, kept: number, rows: number): void {
  const bitmap = (old: number): number => {
    const address = lease.allocate(Math.ceil(rows / 8));
    lease.arena.bytes.fill(ONES, address, address + Math.ceil(rows / 8));
    return moved(lease, old, address, Math.ceil(kept / 8));
  };
  const { width, values } = column;
  column.validity = bitmap(column.validity);
  column.values =
    width === BITS
      ? bitmap(values)
      : moved(lease, values, lease.allocate((rows + 1) * width), (kept + 1) * width);
  if (values === 0 && width !== BITS) lease.arena.words[column.values >>> 2] = 0;
}

function moved(lease: Lease, from: number, to: number, bytes: number): number {
  if (from !== 0) lease.arena.write(to, lease.arena.slice(from, bytes));
  lease.free(from);
  return to;
}

const grow = hostFunction('growColumn', [I32, I32, I32], [], ({ lease }, address, more, isList) => {
  const column = OutputColumn.view(lease.arena, address >>> 0);
  const needed = column.used + (more >>> 0);
  if (needed > LARGEST_COLUMN) {
    throw new SwissaggError('limit_exceeded', 'The strings or lists of neighbouring groups exceed 2 GiB.');
  }
  column.room = Math.min(LARGEST_COLUMN, Math.max(needed, 2 * column.room));
  if (isList) resizeColumn(lease, OutputColumn.view(lease.arena, column.data), column.used, column.room);
  else column.data = moved(lease, column.data, lease.allocate(column.room), column.used);
});

/** Writes row `row` of the column that lies `offset` bytes after `columns`, an address that never changes. */
export function writeValue(columns: I32, offset: number, row: I32, value: SqlValue): void {
  const column = OutputColumn.at(columns, offset);
  const buffer = (name: 'validity' | 'values'): I32 =>
    onEntry(`output.${offset}.${name}`, () => column[name].get());
  write(columns.add(offset), buffer, row, value);
}

function write(
  address: I32,
  buffer: (name: 'validity' | 'values') => I32,
  row: I32,
  nullable: SqlValue,
): void {
  const column = OutputColumn.at(address);
  const value = zeroUnderNull(nullable);
  const { type, isNull } = value;
  if (isNull !== undefined) {
    when(isNull, () => {
      clearBit(buffer('validity'), row, i32(1));
      increment(column.nullCount);
    });
  }
  if (type.kind === 'null') return;
  const slot = buffer('values').add(row.mul(valueWidth(type)));
  if (type.kind === 'boolean') clearBit(buffer('values'), row, value.boolean.xor(1));
  else if (type.kind === 'fixedBinary') {
    when(
      value.bytes.length.ne(type.bytes),
      () => fillMemory(slot, 0, type.bytes),
      () => copyPadded(slot, value.bytes),
    );
  } else if (byteWidth(type) !== undefined) storeSlot(value, slot);
  else {
    const { length } = value.bytes;
    const start = column.used.get();
    when(length.gtU(column.room.get().sub(start)), () => grow(address, length, Number(type.kind === 'list')));
    if (type.kind === 'list') writeItems(column.data.get(), start, type.item, value.bytes);
    else copyPadded(column.data.get().add(start), value.bytes);
    column.used.set(start.add(length));
    uint32.store(slot, start.add(length), 4);
  }
}

function writeItems(items: I32, first: I32, type: DataType, list: Bytes): void {
  const buffer = (name: 'validity' | 'values'): I32 => OutputColumn.at(items)[name].get();
  forRange(0, list.length, 1, (i) =>
    write(items, buffer, first.add(i), listItem(type, list.address, i).get()),
  );
}

function clearBit(bitmap: I32, row: I32, condition: I32): void {
  const byte = uint8.element(bitmap, row.shrU(3));
  byte.set(byte.get().xor(condition.shl(row.and(7))));
}
