import { BINARY, type DataType } from '../../core/types.ts';
import { type I32, i32, int64, uint8, uint32 } from '../../wasm/index.ts';
import { lowBits } from '../keys/bits.ts';
import type { Key, KeyLayout } from '../keys/layout.ts';
import { loadSlot, slotBytes, storeSlot } from '../values/slots.ts';
import { SqlValue, zeroUnderNull } from '../values/value.ts';
import { bytesTail, hasTail, readTail, tailOf } from './tails.ts';

export interface RecordField {
  readonly type: DataType;
  readonly nullable?: boolean;
}

/**
 * A key and some values on their way to another thread: the key's words, the values, their null flags, then
 * the bytes of every long string and buffer. It holds no address, so it can move anywhere, disk included.
 */
export class RecordLayout {
  private readonly keys: KeyLayout;
  private readonly fields: readonly RecordField[];
  private readonly offsets: readonly number[];
  private readonly nullable: readonly number[];
  private readonly flags: number;
  readonly fixedBytes: number;

  constructor(keys: KeyLayout, fields: readonly RecordField[]) {
    this.keys = keys;
    this.fields = fields;
    let end = keys.bytes;
    this.offsets = fields.map(({ type }) => {
      const offset = end;
      end += hasTail(type) ? 4 : slotBytes(type);
      return offset;
    });
    this.nullable = [...fields.keys()].filter((i) => fields[i]!.nullable);
    this.flags = end;
    // At least a byte, or a reader could not count them.
    this.fixedBytes = Math.max(1, end + Math.ceil(this.nullable.length / 8));
  }

  /** Writing may touch up to 16 bytes past the record's end. */
  prepare(key: Key, fields: readonly SqlValue[]): { bytes: I32; write(address: I32): void } {
    const values = fields.map((value) => (hasTail(value.type) ? zeroUnderNull(value) : value));
    const tails = [...key.long.map(bytesTail), ...values.filter(({ type }) => hasTail(type)).map(tailOf)];
    const write = (address: I32): void => {
      for (const [i, word] of key.words.entries()) int64.store(address, word, i * 8);
      for (const [i, value] of values.entries()) {
        if (hasTail(value.type)) uint32.store(address, value.bytes.length, this.offsets[i]);
        else storeSlot(value, address, this.offsets[i]);
      }
      for (let first = 0; first < this.nullable.length; first += 8) {
        const flags = this.nullable
          .slice(first, first + 8)
          .map((i, bit) => (values[i]!.isNull ?? i32(0)).shl(bit));
        uint8.store(
          address,
          flags.reduce((a, b) => a.or(b)),
          this.flags + first / 8,
        );
      }
      let end = address.add(this.fixedBytes);
      for (const tail of tails) {
        tail.write(end);
        end = end.add(tail.length);
      }
    };
    return { bytes: tails.reduce((sum, { length }) => sum.add(length), i32(this.fixedBytes)), write };
  }

  read(address: I32): { key: Key; values: SqlValue[]; end: I32 } {
    let end = address.add(this.fixedBytes);
    const nextTail = (type: DataType, length: I32): SqlValue => {
      const value = SqlValue.ofBytes(type, { address: end, length });
      end = readTail(value);
      return value;
    };
    const words = Array.from({ length: this.keys.words }, (_, i) =>
      lowBits(int64.load(address, i * 8), (this.keys.bytes - i * 8) * 8),
    );
    const key = this.keys.restore(words, (length) => nextTail(BINARY, length).bytes.address);
    const values = this.fields.map(({ type }, i) => {
      const value = hasTail(type)
        ? nextTail(type, uint32.load(address, this.offsets[i]))
        : loadSlot(type, address, this.offsets[i]);
      const flag = this.nullable.indexOf(i);
      if (flag < 0) return value;
      const flags = uint8.load(address, this.flags + (flag >>> 3));
      return value.withNull(flags.shrU(flag & 7).and(1));
    });
    return { key, values, end };
  }
}
