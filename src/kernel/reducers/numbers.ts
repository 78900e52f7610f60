import { type DataType, FLOAT64 } from '../../core/types.ts';
import type { F64, I32 } from '../../wasm/index.ts';
import { SqlValue } from '../values/value.ts';

export function isUint64(type: DataType): boolean {
  return type.kind === 'integer' && type.bits === 64 && !type.signed;
}

/** The nearest float to an integer or a float of any width. */
export function asFloat(value: SqlValue): F64 {
  if (value.type.kind === 'float') return value.float;
  return isUint64(value.type) ? value.integer.toF64U() : value.integer.toF64();
}

export function floatValue(value: F64, isNull?: I32): SqlValue {
  return new SqlValue(FLOAT64, [value], isNull);
}

export function isFiniteFloat(value: F64): I32 {
  return value.abs().lt(Infinity);
}
