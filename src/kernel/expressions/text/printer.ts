import {
  type Cell,
  choose,
  I32,
  I64,
  i32,
  increment,
  int64,
  type Like,
  loopWhile,
  repeat,
  routine,
  uint8,
  uint16,
  variable,
  when,
} from '../../../wasm/index.ts';
import { constantBytes } from '../../runtime/constants.ts';
import { allocateScratch, returnScratch } from '../../runtime/region.ts';
import { copyPadded } from '../../values/bytes.ts';
import type { Bytes } from '../../values/value.ts';
import { constantText } from '../literals.ts';
import { absolute } from '../numbers/integers.ts';

const ZERO = 0x30;
const PAIRS = Buffer.from(Array.from({ length: 100 }, (_, i) => String(i).padStart(2, '0')).join(''));
const POWERS_OF_TEN = BigUint64Array.from({ length: 20 }, (_, i) => 10n ** BigInt(i));

/** For an exponent from 0 to 19. */
export function wholePowerOfTen(exponent: I32): I64 {
  return int64.element(constantBytes(POWERS_OF_TEN), exponent).get();
}

function pairOf(value: I64): I32 {
  return uint16.element(constantBytes(PAIRS), value.toI32()).get();
}

/** Writes an unsigned number with at least `width` digits, and returns where it ends. */
const writeDigits = routine('writeDigits', [I32, I64, I32], [I32], (start, value, width) => {
  // 1233 / 4096 is log10(2), so this is the number of digits or one less.
  const estimate = i32(64).sub(value.leadingZeros().toI32()).mul(1233).shrU(12);
  const end = start.add(estimate.add(value.geU(wholePowerOfTen(estimate))).max(width));
  const [cursor, rest] = [variable(end), variable(value)];
  loopWhile(
    () => cursor.get().sub(start).geU(2),
    () => {
      const higher = rest.get().divU(100);
      increment(cursor, -2);
      uint16.store(cursor.get(), pairOf(rest.get().sub(higher.mul(100))));
      rest.set(higher);
    },
  );
  when(cursor.get().ne(start), () => uint8.store(start, rest.get().toI32().add(ZERO)));
  return end;
});

/** Writes a short string into scratch memory, from left to right. Nothing else may allocate meanwhile. */
export class Printer {
  private readonly start: I32;
  private readonly cursor: Cell<I32>;

  constructor(capacity: number) {
    this.start = allocateScratch(capacity);
    this.cursor = variable(this.start);
  }

  text(text: string): void {
    this.bytes(constantText(text));
  }

  oneOf(texts: readonly string[], index: I32): void {
    const stride = Math.max(...texts.map((text) => text.length)) + 1;
    const records = texts.map((text) => (String.fromCharCode(text.length) + text).padEnd(stride));
    const record = constantBytes(Buffer.from(records.join(''))).add(index.mul(stride));
    this.bytes({ address: record.add(1), length: uint8.load(record) });
  }

  /** An unsigned number, with zeros in front up to `width`. */
  digits(value: I64, width: Like<I32>): void {
    const at = this.cursor.get();
    const inFull = (): I32 => writeDigits(at, value, width);
    const asPair = (): I32 => {
      uint16.store(at, pairOf(value));
      return at.add(2);
    };
    this.cursor.set(width === 2 ? choose(I32, value.ltU(100), asPair, inFull) : inFull());
  }

  minusIf(condition: I32): void {
    uint8.store(this.cursor.get(), '-'.charCodeAt(0));
    increment(this.cursor, condition);
  }

  integer(value: I64): void {
    this.minusIf(value.lt(0));
    this.digits(absolute(value), 1);
  }

  /** The point and `width` digits of a fraction other than zero, without the zeros at their end. */
  fraction(value: I64, width: Like<I32>): void {
    this.text('.');
    this.digits(value, width);
    repeat((again) => {
      const isZero = uint8.load(this.cursor.get().sub(1)).eq(ZERO);
      increment(this.cursor, isZero.neg());
      again(isZero);
    });
  }

  finish(): Bytes {
    returnScratch(this.cursor.get());
    return { address: this.start, length: this.cursor.get().sub(this.start) };
  }

  private bytes(bytes: Bytes): void {
    copyPadded(this.cursor.get(), bytes);
    increment(this.cursor, bytes.length);
  }
}
