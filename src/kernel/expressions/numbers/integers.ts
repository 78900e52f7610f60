import type { F64, I32, I64, Like } from '../../../wasm/index.ts';

export const INT64_MIN = -(2n ** 63n);
export const INT64_MAX = 2n ** 63n - 1n;

/** A result that may have wrapped, and whether it has. */
export type Checked<T> = readonly [result: T, overflows: I32];

export function checkedAdd(a: I64, b: I64, signed = true): Checked<I64> {
  const sum = a.add(b);
  return [sum, signed ? a.xor(sum).and(b.xor(sum)).lt(0) : sum.ltU(a)];
}

export function checkedSubtract(a: I64, b: I64, signed = true): Checked<I64> {
  const difference = a.sub(b);
  return [difference, signed ? a.xor(b).and(a.xor(difference)).lt(0) : a.ltU(b)];
}

/** A product that has wrapped is at least 2^64 away from the product in floats. */
export function checkedMultiply(a: I64, b: I64, signed = true): Checked<I64> {
  const float = (value: I64): F64 => (signed ? value.toF64() : value.toF64U());
  const product = a.mul(b);
  return [
    product,
    float(a)
      .mul(float(b))
      .sub(float(product))
      .abs()
      .gt(2 ** 62),
  ];
}

/** Multiplies by a positive constant. */
export function checkedScale(value: I64, factor: bigint): Checked<I64> {
  return [value.mul(factor), isOutside(value, INT64_MIN / factor, INT64_MAX / factor)];
}

export function isOutside(value: I64, least: bigint, greatest: bigint): I32 {
  return value.sub(least).gtU(greatest - least);
}

export function absolute(value: I64): I64 {
  return value.lt(0).select(value.neg(), value);
}

export function clamp(value: I64, least: Like<I64>, greatest: Like<I64>): I64 {
  return value.max(least).min(greatest);
}

/** Divides by a positive constant, which V8 turns into a multiplication. */
export function floorDivide(value: I64, divisor: bigint | number): I64 {
  const sign = value.shr(63);
  return BigInt(divisor) === 1n ? value : value.xor(sign).div(divisor).xor(sign);
}

export function floorModulo(value: I64, divisor: bigint | number): I64 {
  return value.sub(floorDivide(value, divisor).mul(divisor));
}

/** Where a quotient goes when it is not whole. `round` takes halves away from zero. */
export type Rounding = 'round' | 'trunc' | 'floor' | 'ceil';

/** Whether a magnitude that was cut off has to grow by one. */
export function roundsAway(mode: Rounding, isNegative: I32, isInexact: I32, isHalfOrMore: I32): I32 {
  if (mode === 'round') return isHalfOrMore;
  return isInexact.and(mode === 'trunc' ? 0 : mode === 'floor' ? isNegative : isNegative.not());
}

/** Adds to the magnitude what carries it to the next multiple just when it should round away. */
export function divideRounding(value: I64, divisor: bigint, mode: Rounding): I64 {
  if (mode === 'trunc') return value.div(divisor);
  if (mode === 'floor') return floorDivide(value, divisor);
  const sign = value.shr(63);
  const bias = mode === 'round' ? divisor / 2n : sign.xor(-1).and(divisor - 1n);
  return value.xor(sign).sub(sign).add(bias).divU(divisor).xor(sign).sub(sign);
}
