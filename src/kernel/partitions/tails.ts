import type { DataType } from '../../core/types.ts';
import { forRange, type I32, increment, variable } from '../../wasm/index.ts';
import { copyPadded } from '../values/bytes.ts';
import { listItem, listItemBytes } from '../values/slots.ts';
import { type Bytes, holdsBytes, SqlValue, zeroUnderNull } from '../values/value.ts';

/** The part of a value that follows the fixed part of its record: its bytes, or a list's items and theirs. */
export interface Tail {
  readonly length: I32;
  write(address: I32): void;
}

export function hasTail(type: DataType): boolean {
  return holdsBytes(type) || type.kind === 'list';
}

export function bytesTail(bytes: Bytes): Tail {
  return { length: bytes.length, write: (address) => copyPadded(address, bytes) };
}

export function tailOf(value: SqlValue): Tail {
  const own = ownBytes(value);
  return {
    length: afterStrings(value, own.length, () => {}),
    write: (address) => {
      copyPadded(address, own);
      afterStrings(value, address.add(own.length), (string, at) => copyPadded(at, string.bytes));
    },
  };
}

/** Where the tail of a value ends. A list's strings may have moved, so their addresses are set anew. */
export function readTail(value: SqlValue): I32 {
  const own = ownBytes(value);
  return afterStrings(value, own.address.add(own.length), ({ type, bytes, isNull }, address, i) =>
    listItem(type, own.address, i).set(SqlValue.ofBytes(type, { address, length: bytes.length }, isNull)),
  );
}

function ownBytes({ type, bytes }: SqlValue): Bytes {
  return type.kind === 'list' ? { ...bytes, length: bytes.length.mul(listItemBytes(type.item)) } : bytes;
}

/** Lays the strings of a list end to end from `start`, and returns where they end. */
function afterStrings(value: SqlValue, start: I32, visit: (string: SqlValue, at: I32, i: I32) => void): I32 {
  const { type, bytes } = value;
  if (type.kind !== 'list' || !holdsBytes(type.item)) return start;
  const end = variable(start);
  forRange(0, bytes.length, 1, (i) => {
    const string = zeroUnderNull(listItem(type.item, bytes.address, i).get());
    visit(string, end.get(), i);
    increment(end, string.bytes.length);
  });
  return end.get();
}
