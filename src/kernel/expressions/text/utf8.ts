import {
  choose,
  forRange,
  I32,
  type I64,
  i32,
  i64,
  increment,
  int64,
  leave,
  loopWhile,
  routine,
  uint8,
  V128,
  variable,
  vector128,
  when,
} from '../../../wasm/index.ts';
import { constantBytes } from '../../runtime/constants.ts';
import { lowBytes } from '../../values/bytes.ts';
import type { Bytes } from '../../values/value.ts';
import { clamp } from '../numbers/integers.ts';

export const VECTOR_BYTES = 16;
const ONES_THEN_ZEROS = new Uint8Array(2 * VECTOR_BYTES).fill(0xff, 0, VECTOR_BYTES);

export function splat(byte: I32 | number): V128 {
  return V128.splat('i8x16', typeof byte === 'number' ? i32(byte) : byte);
}

/** Clears the bytes after the first `count`, for a count from 0 up. */
export function firstBytes(vector: V128, count: I32): V128 {
  const skipped = i32(VECTOR_BYTES).sub(count).max(0);
  return vector.and(vector128.load(constantBytes(ONES_THEN_ZEROS).add(skipped)));
}

export function hasHighBit(vector: V128): I32 {
  return vector.i64Lane(0).or(vector.i64Lane(1)).and(0x8080_8080_8080_8080n).ne(0);
}

/** It may say no because of the bytes that follow, which spares short strings a mask and a loop. */
function isSurelyAscii({ address, length }: Bytes): I32 {
  const bits = variable(vector128.load(address).or(vector128.load(address, VECTOR_BYTES)));
  forRange(2 * VECTOR_BYTES, length, VECTOR_BYTES, (at) =>
    bits.set(bits.get().or(vector128.load(address.add(at)))),
  );
  return hasHighBit(bits.get()).not();
}

export function isContinuation(byte: I32): I32 {
  return byte.and(0xc0).eq(0x80);
}

/** The continuation bytes among the eight of a word. */
function countContinuations(word: I64): I32 {
  const ones = 0x0101_0101_0101_0101n;
  return word.shrU(7).and(word.shrU(6).xor(-1)).and(ones).mul(ones).shrU(56).toI32();
}

export function countCharacters(text: Bytes): I32 {
  const { address, length } = text;
  const count = variable(length);
  when(isSurelyAscii(text).not(), () => {
    const subtract = (word: I64): void => increment(count, countContinuations(word).neg());
    const whole = address.add(length.and(-8));
    forRange(address, whole, 8, (at) => subtract(int64.load(at)));
    subtract(lowBytes(int64.load(whole), length.and(7)));
  });
  return count.get();
}

const walk = routine('skipCharacters', [I32, I32, I32], [I32], (address, length, count) => {
  const [at, left] = [variable(i32(0)), variable(count)];
  loopWhile(
    () => left.get().geU(8).and(length.sub(at.get()).geU(8)),
    () => {
      increment(left, countContinuations(int64.load(address.add(at.get()))).sub(8));
      increment(at, 8);
    },
  );
  forRange(at.get(), length, 1, (position) => {
    const isStart = isContinuation(uint8.load(address.add(position))).not();
    when(isStart.gtU(left.get()), () => leave(position));
    increment(left, isStart.neg());
  });
  return length;
});

/** The bytes in the first `count` characters, or in the whole text if it has fewer. */
export function skipCharacters({ address, length }: Bytes, count: I64): I32 {
  const most = count.max(i64(0)).min(length.toI64U()).toI32();
  const isPlain = choose(
    I32,
    most.eq(length),
    () => i32(1),
    () => isSurelyAscii({ address, length: most }),
  );
  return choose(
    I32,
    isPlain,
    () => most,
    () => walk(address, length, most),
  );
}

/** The characters between two ascending positions that count from 0, and may lie outside the text. */
export function charactersBetween({ address, length }: Bytes, lower: I64, upper: I64): Bytes {
  const inAnyText = (position: I64): I32 => clamp(position, 0n, 2n ** 31n - 1n).toI32();
  const [from, to] = [inAnyText(lower), inAnyText(upper)];
  const end = variable(to.min(length));
  const start = variable(from.min(length));
  when(isSurelyAscii({ address, length: end.get() }).not(), () => {
    start.set(walk(address, length, from));
    end.set(start.get().add(walk(address.add(start.get()), length.sub(start.get()), to.sub(from))));
  });
  return { address: address.add(start.get()), length: end.get().sub(start.get()) };
}

/** The bytes in the character at `at`: from 1 to 4, and never past `end`, whatever the text holds. */
export function characterWidth(at: I32, end: I32): I32 {
  const leadingOnes = uint8.load(at).xor(0xff).leadingZeros().sub(24);
  return leadingOnes.max(1).min(4).min(end.sub(at));
}
