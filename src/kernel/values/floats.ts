import { type F64, f64, type I32, type I64, i32, i64 } from '../../wasm/index.ts';

const QUIET_NAN = 0x7ff8_0000_0000_0000n;

/** One bit pattern for equal floats: `-0.0 + 0.0` is `0.0`, and every NaN becomes the same one. */
export function canonicalFloat(value: F64): F64 {
  return value.isNaN().select(i64(QUIET_NAN).asFloat(), value.add(0));
}

/** A signed integer that orders like the float, with NaN greatest and the zeros equal. */
export function floatRank(value: F64): I64 {
  return flipIfNegative(canonicalFloat(value).bits());
}

export function floatOfRank(rank: I64): F64 {
  return flipIfNegative(rank).asFloat();
}

function flipIfNegative(bits: I64): I64 {
  return bits.xor(bits.shr(63).shrU(1));
}

// A float16's exponent and fraction, moved to the top of a float64's, give its value divided by this.
const HALF_BIAS = 2 ** (1023 - 15);
const HALF_SHIFT = 52 - 10;
const HALF_INFINITY = 0x7c00;

export function floatOfHalf(bits: I32): F64 {
  const magnitude = bits.and(0x7fff);
  const finite = magnitude.toI64U().shl(HALF_SHIFT).asFloat().mul(HALF_BIAS);
  const special = magnitude.eq(HALF_INFINITY).select(f64(Infinity), f64(NaN));
  const value = magnitude.ltU(HALF_INFINITY).select(finite, special);
  return bits.and(0x8000).select(value.neg(), value);
}

/** The bits of a value that a float16 holds exactly. */
export function halfOfFloat(value: F64): I32 {
  const finite = value.abs().div(HALF_BIAS).bits().shrU(HALF_SHIFT).toI32();
  const magnitude = value.isNaN().select(i32(0x7e00), finite.min(HALF_INFINITY));
  return magnitude.or(value.bits().shrU(63).toI32().shl(15));
}
