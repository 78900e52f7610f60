import { type DataType, INT32, INT64 } from '../../core/types.ts';
import type { I32 } from '../../wasm/index.ts';
import { canonicalFloat, floatOfRank, floatRank } from '../values/floats.ts';
import { SqlValue } from '../values/value.ts';

/** Values in the form that compares fastest: a float as an integer of the same order, all else as it is. */
export interface Ranks {
  readonly type: DataType;
  of(value: SqlValue): SqlValue;
  valueAt(rank: SqlValue): SqlValue;
}

export function ranksOf(type: DataType): Ranks {
  if (type.kind !== 'float') return { type, of: (value) => value, valueAt: (rank) => rank };
  if (type.bits === 64) {
    return {
      type: INT64,
      of: ({ float }) => new SqlValue(INT64, [floatRank(float)]),
      valueAt: ({ integer }) => new SqlValue(type, [floatOfRank(integer)]),
    };
  }
  return {
    type: INT32,
    of: ({ float }) => new SqlValue(INT32, [flipIfNegative(canonicalFloat(float).float32Bits()).toI64()]),
    valueAt: ({ integer }) => new SqlValue(type, [flipIfNegative(integer.toI32()).asFloat32()]),
  };
}

function flipIfNegative(bits: I32): I32 {
  return bits.xor(bits.shr(31).shrU(1));
}
