import type { Jump, V128 } from '../../wasm/index.ts';
import {
  block,
  copyMemory,
  forRange,
  I32,
  type I64,
  i32,
  i64,
  int64,
  routine,
  uint8,
  variable,
  vector128,
  when,
} from '../../wasm/index.ts';
import { keepLeading } from './masks.ts';
import type { Bytes } from './value.ts';

/** Above this, the runtime's memmove repays the call. */
const LONG_COPY = 256;

/** Copies 16 bytes at a time, so it may overwrite up to 16 bytes past the end of the target. */
export function copyPadded(target: I32, { address, length }: Bytes): void {
  vector128.store(target, vector128.load(address));
  when(length.gtU(16), () =>
    when(
      length.gtU(LONG_COPY),
      () => copyMemory(target, address, length),
      () =>
        forRange(16, length, 16, (at) => vector128.store(target.add(at), vector128.load(address.add(at)))),
    ),
  );
}

/** Copies 8 bytes at a time, for a target whose size was rounded up to that. */
export function copyWords(target: I32, { address, length }: Bytes): void {
  when(
    length.gtU(LONG_COPY),
    () => copyMemory(target, address, length),
    () => forRange(0, length, 8, (at) => int64.store(target.add(at), int64.load(address.add(at)))),
  );
}

/** Keeps the low `count` bytes of a word, for a count from 0 to 7. */
export function lowBytes(word: I64, count: I32): I64 {
  return word.and(i64(-1).shl(count.shl(3).toI64U()).xor(-1));
}

/** Jumps unless the same bytes lie at `other`. */
export function expectSameBytes({ address, length }: Bytes, other: I32, differ: Jump): void {
  const difference = (at: I32): V128 => vector128.load(address.add(at)).xor(vector128.load(other.add(at)));
  const whole = length.and(~15);
  // One test at the end: they are nearly always equal, and a test costs more than a load.
  const bits = variable(keepLeading(difference(whole), length.and(15), 0));
  forRange(0, whole, 16, (at) => bits.set(bits.get().or(difference(at))));
  differ(bits.get().anyBitSet());
}

export function bytesEqual(a: Bytes, b: Bytes): I32 {
  const equal = variable(i32(0));
  block((differ) => {
    differ(a.length.ne(b.length));
    expectSameBytes(a, b.address, differ);
    equal.set(1);
  });
  return equal.get();
}

/** `compareBytes` without a call. */
export function compareInline(a: Bytes, b: Bytes): I32 {
  const common = a.length.min(b.length);
  const order = variable(a.length.sub(b.length));
  forRange(0, common, 8, (at, next, exit) => {
    const difference = int64.load(a.address.add(at)).xor(int64.load(b.address.add(at)));
    next(difference.isZero());
    const first = at.add(difference.trailingZeros().toI32().shrU(3));
    exit(first.geU(common));
    order.set(uint8.load(a.address.add(first)).sub(uint8.load(b.address.add(first))));
    exit();
  });
  return order.get();
}

const compare = routine('compareBytes', [I32, I32, I32, I32], [I32], (a, aLength, b, bLength) =>
  compareInline({ address: a, length: aLength }, { address: b, length: bLength }),
);

/** Negative, zero or positive, comparing as unsigned bytes. */
export function compareBytes(a: Bytes, b: Bytes): I32 {
  return compare(a.address, a.length, b.address, b.length);
}

/** Jumps if `a` sorts before `b` by a byte among the first eight of both. */
export function ifStartsLower(a: Bytes, b: Bytes, lower: Jump): void {
  const [left, right] = [int64.load(a.address), int64.load(b.address)];
  // With no difference this is 64, which shifts by nothing and finds equal bytes.
  const sameBits = left.xor(right).trailingZeros();
  const differingByte = i64(0xff).shl(sameBits.and(~7));
  const sameBytes = sameBits.toI32().shrU(3);
  block((unsure) => {
    unsure(sameBytes.geU(a.length));
    unsure(sameBytes.geU(b.length));
    lower(left.and(differingByte).ltU(right.and(differingByte)));
  });
}
