import type { DataType, TypeOf } from '../../core/types.ts';

export const MAX_PRECISION = 38;
/** The most digits that always fit 64 bits. */
export const WORD_PRECISION = 18;

export const FLOAT32: TypeOf<'float'> = { kind: 'float', bits: 32 };

export type ExactType = TypeOf<'integer' | 'decimal'>;

/** Computed decimals have 128 bits, the width that every Arrow reader knows. */
export function decimal(precision: number, scale: number): TypeOf<'decimal'> {
  return { kind: 'decimal', bits: 128, precision: Math.min(precision, MAX_PRECISION), scale };
}

export function isExact(type: DataType): type is ExactType {
  return type.kind === 'integer' || type.kind === 'decimal';
}

export function isNumeric(type: DataType): type is ExactType | TypeOf<'float'> {
  return isExact(type) || type.kind === 'float';
}

export function scaleOf(type: DataType): number {
  return type.kind === 'decimal' ? type.scale : 0;
}

/** The least and the greatest unscaled value. */
export function rangeOf(type: ExactType): [bigint, bigint] {
  if (type.kind === 'decimal') return [1n - powerOfTen(type.precision), powerOfTen(type.precision) - 1n];
  const count = 1n << BigInt(type.bits);
  return type.signed ? [-count / 2n, count / 2n - 1n] : [0n, count - 1n];
}

export function fits(value: bigint, type: ExactType): boolean {
  const [least, greatest] = rangeOf(type);
  return least <= value && value <= greatest;
}

/** The narrowest computed decimal that holds the type's values. */
export function asDecimal(type: ExactType): TypeOf<'decimal'> {
  if (type.kind === 'integer') return decimal(String(rangeOf(type)[1]).length, 0);
  const scale = Math.min(Math.max(type.scale, 0), MAX_PRECISION);
  return decimal(Math.max(type.precision - type.scale, 0) + scale, scale);
}

export function powerOfTen(exponent: number): bigint {
  return 10n ** BigInt(exponent);
}

/** Multiplies by a power of ten, and rounds halves away from zero. */
export function shiftDigits(value: bigint, digits: number): bigint {
  if (digits >= 0) return value * powerOfTen(digits);
  const divisor = powerOfTen(-digits);
  return (value + (value < 0n ? -divisor : divisor) / 2n) / divisor;
}

export function floorDivide(value: bigint, divisor: bigint): bigint {
  return value / divisor - (value % divisor < 0n ? 1n : 0n);
}
