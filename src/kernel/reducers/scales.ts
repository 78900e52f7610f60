import type { DataType } from '../../core/types.ts';
import { type F64, type I32, type I64, i32 } from '../../wasm/index.ts';
import { floatOfHalf, floatOfRank, floatRank, halfOfFloat } from '../values/floats.ts';
import { Int128 } from '../values/int128.ts';
import { SqlValue } from '../values/value.ts';
import { asFloat, isFiniteFloat, isUint64 } from './numbers.ts';

/** Lays values out along the int64s, in order: times evenly, and numbers as floats, so logarithmically. */
export interface Scale {
  keyOf(value: SqlValue): I64;
  valueAt(key: I64): SqlValue;
  /** Whether the keys just above this one stand for no value that is worth telling from it. */
  standsAlone(key: I64): I32;
}

const MILLISECONDS_PER_DAY = 86_400_000;

export function scaleOf(type: DataType): Scale {
  if (type.kind === 'integer' || type.kind === 'float' || type.kind === 'decimal') {
    return {
      keyOf: (value) =>
        floatRank(type.kind === 'decimal' ? Int128.ofWords(value.words).toF64() : asFloat(value)),
      valueAt: (key) => numberNear(floatOfRank(key), type),
      standsAlone: (key) => key.isZero().or(key.gt(0).and(isFiniteFloat(key.asFloat()).not())),
    };
  }
  const step = type.kind === 'date' && type.unit === 'ms' ? MILLISECONDS_PER_DAY : 1;
  return {
    keyOf: ({ integer }) => integer.div(step),
    valueAt: (key) => new SqlValue(type, [key.mul(step)]),
    standsAlone: () => i32(0),
  };
}

function numberNear(value: F64, type: DataType): SqlValue {
  if (type.kind === 'decimal')
    return new SqlValue(type, Int128.ofFloatU(value.abs()).negIf(value.lt(0)).words);
  if (type.kind !== 'float') return new SqlValue(type, [isUint64(type) ? value.toI64U() : value.toI64()]);
  if (type.bits === 16) return new SqlValue(type, [floatOfHalf(halfOfFloat(value))]);
  return new SqlValue(type, [type.bits === 32 ? value.float32Bits().asFloat32() : value]);
}
