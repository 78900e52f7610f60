import { forRange, type I32, type I64, int64, onEntry, variable } from '../../wasm/index.ts';
import { constantInteger } from '../runtime/constants.ts';
import { lowBytes } from '../values/bytes.ts';
import { canonicalFloat } from '../values/floats.ts';
import { type Bytes, holdsBytes, type SqlValue } from '../values/value.ts';

/** 2^64 divided by the golden ratio. */
export const GOLDEN = 0x9e37_79b9_7f4a_7c15n;

/**
 * Folds the 64-bit words of a value into `hash`, each as `hash = mix(hash ^ word)`. Sketches store the result,
 * so this is part of the state format and must not change.
 *
 * An integer or a time is one word whatever its width, a boolean 0 or 1, a float the bits of its canonical
 * float64, and a decimal its words from the lowest. Bytes are each whole little-endian word, and then the
 * remaining 0 to 7 bytes with their number in the top byte.
 */
export function hashValue(hash: I64, value: SqlValue): I64 {
  return holdsBytes(value.type) ? hashBytes(hash, value.bytes) : wordsOf(value).reduce(absorb, hash);
}

/** Fibonacci hashing of a value without bytes to one of `places`. It spreads consecutive values evenly. */
export function goldenIndex(value: SqlValue, places: I64): I32 {
  return wordsOf(value)[0]!.mul(inRegister(GOLDEN)).shrU(32).mul(places).shrU(32).toI32();
}

function wordsOf(value: SqlValue): I64[] {
  if (value.type.kind === 'boolean') return [value.boolean.toI64U()];
  return value.type.kind === 'float' ? [canonicalFloat(value.float).bits()] : value.words;
}

function hashBytes(seed: I64, { address, length }: Bytes): I64 {
  const hash = variable(seed);
  const [tail, remaining] = [address.add(length.and(~7)), length.and(7)];
  forRange(address, tail, 8, (word) => hash.set(absorb(hash.get(), int64.load(word))));
  return absorb(hash.get(), lowBytes(int64.load(tail), remaining).or(remaining.toI64U().shl(56)));
}

/** `mix` is the finalizer of SplitMix64. */
function absorb(hash: I64, word: I64): I64 {
  const folded = (bits: I64, shift: number): I64 => bits.xor(bits.shrU(shift));
  const once = folded(hash.xor(word), 30).mul(inRegister(0xbf58_476d_1ce4_e5b9n));
  return folded(folded(once, 27).mul(inRegister(0x94d0_49bb_1331_11ebn)), 31);
}

/** V8 would rebuild a wide constant in four instructions at each use. */
function inRegister(constant: bigint): I64 {
  return onEntry(constant, () => constantInteger(constant));
}
