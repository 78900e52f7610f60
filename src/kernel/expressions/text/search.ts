import {
  choose,
  forRange,
  I32,
  i32,
  i64,
  increment,
  int64,
  leave,
  loopWhile,
  routine,
  uint8,
  uint32,
  variable,
  vector128,
  when,
} from '../../../wasm/index.ts';
import { constantInteger } from '../../runtime/constants.ts';
import { allocateScratch, returnScratch } from '../../runtime/region.ts';
import { bytesEqual } from '../../values/bytes.ts';
import type { Bytes } from '../../values/value.ts';
import { constantText } from '../literals.ts';
import { splat, VECTOR_BYTES } from './utf8.ts';

/** A constant this short is compared whatever the text's length, since the slack after it is readable. */
const SHORT_TEXT = 32;

/** Whether `fits` holds and the constant's bytes are at `address`. */
export function hasTextAt(address: I32, text: string, fits: I32): I32 {
  const bytes = Buffer.from(text);
  if (bytes.length > SHORT_TEXT) {
    const expected = constantText(bytes);
    return choose(
      I32,
      fits,
      () => bytesEqual({ address, length: expected.length }, expected),
      () => i32(0),
    );
  }
  const words = new BigInt64Array(Math.ceil(bytes.length / 8));
  bytes.copy(new Uint8Array(words.buffer));
  const difference = words.reduce((bits, word, i) => {
    const excess = 8 * Math.max(0, 8 * (i + 1) - bytes.length);
    return bits.or(
      int64
        .load(address, 8 * i)
        .xor(constantInteger(word))
        .shl(excess),
    );
  }, i64(0));
  return fits.and(difference.isZero());
}

export function equalsText({ address, length }: Bytes, text: string): I32 {
  return hasTextAt(address, text, length.eq(Buffer.byteLength(text)));
}

export function startsWithText({ address, length }: Bytes, text: string): I32 {
  return hasTextAt(address, text, length.geU(Buffer.byteLength(text)));
}

export function endsWithText({ address, length }: Bytes, text: string): I32 {
  const start = length.sub(Buffer.byteLength(text));
  return hasTextAt(address.add(start.max(0)), text, start.ge(0));
}

/** Knuth, Morris and Pratt's search, whose time is linear for every text. */
const findSteadily = routine('findSteadily', [I32, I32, I32, I32], [I32], (text, length, needle, size) => {
  const borders = allocateScratch(size.shl(2));
  returnScratch(borders);
  const matched = variable(i32(0));
  const advance = (byte: I32): void => {
    const continues = (): I32 => uint8.load(needle.add(matched.get())).eq(byte);
    loopWhile(
      () => matched.get().ne(0).and(continues().not()),
      () => matched.set(uint32.element(borders, matched.get().sub(1)).get()),
    );
    increment(matched, continues());
  };
  uint32.store(borders, 0);
  forRange(1, size, 1, (at) => {
    advance(uint8.load(needle.add(at)));
    uint32.element(borders, at).set(matched.get());
  });
  matched.set(0);
  forRange(0, length, 1, (at) => {
    advance(uint8.load(text.add(at)));
    when(matched.get().eq(size), () => leave(at.add(1).sub(size)));
  });
  return i32(-1);
});

/** How many bytes a search may compare in vain for each byte of its text. */
const PATIENCE = 8;

/** Tries 16 positions at a time, by the needle's first and last byte. */
const findQuickly = routine('find', [I32, I32, I32, I32], [I32], (text, length, needle, size) => {
  when(size.isZero(), () => leave(i32(0)));
  const positions = length.sub(size).add(1).max(0);
  const last = size.sub(1);
  const [head, tail] = [splat(uint8.load(needle)), splat(uint8.load(needle.add(last)))];
  const wasted = variable(i64(0));
  forRange(0, positions, VECTOR_BYTES, (block, next) => {
    const heads = vector128.load(text.add(block)).lanewise('i8x16', 'eq', head);
    const hits = heads.and(vector128.load(text.add(block).add(last)).lanewise('i8x16', 'eq', tail));
    next(hits.anyBitSet().not());
    const candidates = variable(hits.topBits());
    loopWhile(
      () => candidates.get().ne(0),
      () => {
        const at = block.add(candidates.get().trailingZeros());
        when(at.geU(positions), () => leave(i32(-1)));
        when(bytesEqual({ address: text.add(at), length: size }, { address: needle, length: size }), () =>
          leave(at),
        );
        increment(wasted, size.toI64U());
        candidates.set(candidates.get().and(candidates.get().sub(1)));
      },
    );
    when(wasted.get().gtU(block.toI64U().add(size.toI64U()).mul(PATIENCE)), () =>
      leave(findSteadily(text, length, needle, size)),
    );
  });
  return i32(-1);
});

/** Where the needle first is in the text, or -1. */
export function find(text: Bytes, needle: Bytes): I32 {
  return findQuickly(text.address, text.length, needle.address, needle.length);
}
