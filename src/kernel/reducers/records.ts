import type { DataType } from '../../core/types.ts';
import {
  block,
  type Cell,
  type I32,
  type I64,
  i32,
  increment,
  int64,
  loopWhile,
  uint8,
  uint32,
  variable,
} from '../../wasm/index.ts';
import { isUtf8 } from '../inspect/utf8.ts';
import { copyWords } from '../values/bytes.ts';
import { loadSlot, slotBytes, storeSlot } from '../values/slots.ts';
import { anyOf, type Bytes, holdsBytes, SqlValue, zeroUnderNull } from '../values/value.ts';
import type { StateBuffer } from './fields.ts';
import { arrayBytes, borrowScratch } from './scratch.ts';
import type { Range } from './selection.ts';

export interface RecordShape {
  readonly types: readonly DataType[];
  readonly hasRow?: boolean;
  readonly hasCount?: boolean;
  readonly hasNulls?: boolean;
}

export interface RecordContents {
  readonly values: readonly SqlValue[];
  readonly row?: I64;
  readonly count?: I64;
}

const LENGTH_BYTES = 4;

/**
 * How reducers keep values in a buffer: as records, back to back, little-endian and without padding.
 *
 *     row     int64, if `hasRow`
 *     count   int64, if `hasCount`
 *     values  each as in Arrow, with a byte for a boolean and a uint32 length for bytes, and then,
 *             if `hasNulls`, a byte that is 1 for a null, whose value is zero or empty
 *     bytes   of the strings and binaries among the values
 */
export class RecordLayout {
  readonly shape: RecordShape;
  /** Where the values start. From there on, equal values are equal bytes, floats aside. */
  readonly keyOffset: number;
  /** The size of a record, less the bytes of its strings. */
  readonly fixedBytes: number;
  readonly isFixed: boolean;
  private readonly places: readonly { type: DataType; offset: number; nullOffset: number }[];

  constructor(shape: RecordShape) {
    this.shape = shape;
    this.keyOffset = (shape.hasRow ? 8 : 0) + (shape.hasCount ? 8 : 0);
    let end = this.keyOffset;
    this.places = shape.types.map((type) => {
      const offset = end;
      const nullOffset = offset + (holdsBytes(type) ? LENGTH_BYTES : slotBytes(type));
      end = nullOffset + (shape.hasNulls ? 1 : 0);
      return { type, offset, nullOffset };
    });
    this.fixedBytes = end;
    this.isFixed = !shape.types.some(holdsBytes);
  }

  row(record: I32): Cell<I64> {
    return int64.at(record);
  }

  count(record: I32): Cell<I64> {
    return int64.at(record, this.keyOffset - 8);
  }

  sizeAt(record: I32): I32 {
    return this.places
      .filter(({ type }) => holdsBytes(type))
      .reduce((size, { offset }) => size.add(uint32.load(record, offset)), i32(this.fixedBytes));
  }

  values(record: I32): SqlValue[] {
    let address = record.add(this.fixedBytes);
    return this.places.map(({ type, offset, nullOffset }) => {
      const isNull = this.shape.hasNulls ? uint8.load(record, nullOffset) : undefined;
      if (!holdsBytes(type)) return loadSlot(type, record, offset).withNull(isNull);
      const bytes = { address, length: uint32.load(record, offset) };
      address = address.add(bytes.length);
      return SqlValue.ofBytes(type, bytes, isNull);
    });
  }

  /** `whenFull` is as for `StateBuffer.extend`. */
  append(buffer: StateBuffer, contents: RecordContents, whenFull?: () => void): void {
    const values = contents.values.map(zeroUnderNull);
    const strings = values.filter(({ type }) => holdsBytes(type)).map(({ bytes }) => bytes);
    const size = strings.reduce((total, { length }) => total.add(length), i32(this.fixedBytes));
    const record = buffer.extend(size, whenFull);
    if (this.shape.hasRow) this.row(record).set(contents.row!);
    if (this.shape.hasCount) this.count(record).set(contents.count!);
    for (const [i, { type, offset, nullOffset }] of this.places.entries()) {
      const value = values[i]!;
      if (holdsBytes(type)) uint32.store(record, value.bytes.length, offset);
      else storeSlot(value, record, offset);
      if (this.shape.hasNulls) uint8.store(record, value.isNull ?? 0, nullOffset);
    }
    let address = record.add(this.fixedBytes);
    for (const bytes of strings) {
      copyWords(address, bytes);
      address = address.add(bytes.length);
    }
  }

  /** Copies by words, so it may overwrite up to 7 bytes past the end of the target. */
  copy(target: I32, record: I32, size: I32): void {
    if (!this.isFixed) copyWords(target, { address: record, length: size });
    else for (let at = 0; at < this.fixedBytes; at += 8) int64.store(target, int64.load(record, at), at);
  }

  forEach({ address, length }: Bytes, visit: (record: I32, size: I32) => void): void {
    const end = address.add(length);
    const cursor = variable(address);
    loopWhile(
      () => cursor.get().ltU(end),
      () => {
        const record = cursor.get();
        const size = this.sizeAt(record);
        cursor.set(record.add(size));
        visit(record, size);
      },
    );
  }

  countIn(records: Bytes): I32 {
    if (this.isFixed) return records.length.divU(this.fixedBytes);
    const count = variable(i32(0));
    this.forEach(records, () => increment(count));
    return count.get();
  }

  /** Shows records of one value and nothing else as an array of slots, which `use` may reorder. */
  asSlots<T>(records: Bytes, use: (range: Range) => T): T {
    if (this.isFixed) return use([records.address, records.address.add(records.length)]);
    const bytes = slotBytes(this.shape.types[0]!);
    return borrowScratch(arrayBytes(this.countIn(records), bytes), (start) => {
      const end = variable(start);
      this.forEach(records, (record) => {
        storeSlot(this.values(record)[0]!, end.get());
        increment(end, bytes);
      });
      return use([start, end.get()]);
    });
  }

  rebase(records: Bytes, rows: I64): void {
    this.forEach(records, (record) => increment(this.row(record), rows));
  }

  /** Whether the bytes are whole, valid records: none if the state has taken no `rows`, and otherwise some. */
  isSound({ address, length }: Bytes, rows: I64): I32 {
    const isSound = variable(i32(0));
    block((reject) => {
      reject(length.isZero().ne(rows.isZero()));
      const left = variable(length);
      loopWhile(
        () => left.get().ne(0),
        () => {
          reject(left.get().ltU(this.fixedBytes));
          const record = address.add(length.sub(left.get()));
          left.set(left.get().sub(this.fixedBytes));
          if (this.shape.hasCount) reject(this.count(record).get().lt(0));
          for (const value of this.values(record)) {
            const flaw = flawIn(value);
            if (flaw !== undefined) reject(flaw);
            if (!holdsBytes(value.type)) continue;
            reject(value.bytes.length.gtU(left.get()));
            if (value.type.kind === 'string') reject(isUtf8(value.bytes.address, value.bytes.length).not());
            left.set(left.get().sub(value.bytes.length));
          }
        },
      );
      isSound.set(1);
    });
    return isSound.get();
  }
}

function flawIn(value: SqlValue): I32 | undefined {
  const { type, isNull } = value;
  return anyOf([
    isNull?.gtU(1),
    type.kind === 'boolean' ? value.boolean.gtU(1) : undefined,
    type.kind === 'fixedBinary' ? value.bytes.length.ne(type.bytes).and(isNull?.not() ?? 1) : undefined,
  ]);
}
