import { byteWidth, type DataType } from '../../core/types.ts';
import {
  type Cell,
  coerce,
  F64,
  float64,
  type I32,
  int64,
  integerStorage,
  uint8,
  uint16,
  uint32,
  type Value,
} from '../../wasm/index.ts';
import { floatOfHalf, halfOfFloat } from './floats.ts';
import { holdsBytes, partsOf, SqlValue } from './value.ts';

/**
 * A slot is a value at rest, without its null flag. Numbers and times lie as in Arrow, a boolean takes a
 * byte, and bytes and lists are an address and a length.
 */
export function slotBytes(type: DataType): number {
  if (holdsBytes(type) || type.kind === 'list') return 8;
  return byteWidth(type) ?? partsOf(type).length;
}

/** One cell for each part of the value. */
export function slotCells(type: DataType, address: I32, offset = 0): Cell<Value>[] {
  const bytes = slotBytes(type);
  if (type.kind === 'null') return [];
  if (type.kind === 'boolean') return [uint8.at(address, offset)];
  if (type.kind === 'float') return [floatCell(bytes, address, offset)];
  if (holdsBytes(type) || type.kind === 'list') {
    return [uint32.at(address, offset), uint32.at(address, offset + 4)];
  }
  if (bytes > 8) return partsOf(type).map((_, i) => int64.at(address, offset + i * 8));
  return [integerStorage(bytes, type.kind !== 'integer' || type.signed).at(address, offset)];
}

function floatCell(bytes: number, address: I32, offset: number): Cell<F64> {
  if (bytes === 8) return float64.at(address, offset);
  const bits = (bytes === 4 ? uint32 : uint16).at(address, offset);
  const [decode, encode] =
    bytes === 4 ? [(x: I32) => x.asFloat32(), (x: F64) => x.float32Bits()] : [floatOfHalf, halfOfFloat];
  return { get: () => decode(bits.get()), set: (value) => bits.set(encode(coerce(F64, value))) };
}

export function loadSlot(type: DataType, address: I32, offset = 0): SqlValue {
  return new SqlValue(
    type,
    slotCells(type, address, offset).map((cell) => cell.get()),
  );
}

export function storeSlot(value: SqlValue, address: I32, offset = 0): void {
  for (const [i, cell] of slotCells(value.type, address, offset).entries()) cell.set(value.parts[i]!);
}

/** An item of a list value is its slot, then a byte that is 1 for a null. */
export function listItemBytes(item: DataType): number {
  return slotBytes(item) + 1;
}

export function listItem(
  item: DataType,
  items: I32,
  index: I32,
): { get(): SqlValue; set(value: SqlValue): void } {
  const address = items.add(index.mul(listItemBytes(item)));
  const isNull = uint8.at(address, slotBytes(item));
  return {
    get: () => loadSlot(item, address).withNull(isNull.get()),
    set: (value) => {
      storeSlot(value, address);
      isNull.set(value.isNull ?? 0);
    },
  };
}
