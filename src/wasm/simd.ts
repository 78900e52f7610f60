import { apply, F64, I32, I64, Value } from './values.ts';

export type Shape = 'i8x16' | 'i16x8' | 'i32x4' | 'i64x2' | 'f64x2';

type Ordered = `${'lt' | 'gt' | 'le' | 'ge' | 'min' | 'max'}${'' | '_s' | '_u'}`;
type Lanewise = 'add' | 'sub' | 'mul' | 'div' | 'eq' | 'ne' | 'pmin' | 'pmax' | 'sub_sat_u' | Ordered;

/** Sixteen bytes, read as lanes of whichever shape an operation names. */
export class V128 extends Value {
  static readonly type = 'v128';
  readonly type = 'v128';

  static constant(bytes: readonly number[]): V128 {
    return apply(V128, 'v128.const', [], bytes);
  }

  static splat(shape: Shape, value: I32 | I64 | F64): V128 {
    return apply(V128, `${shape}.splat`, [value]);
  }

  lanewise(shape: Shape, operation: Lanewise, other: V128): V128 {
    return apply(V128, `${shape}.${operation}`, [this, other]);
  }
  shift(shape: Shape, operation: 'shl' | 'shr_s' | 'shr_u', bits: I32): V128 {
    return apply(V128, `${shape}.${operation}`, [this, bits]);
  }
  /** Widens the low or the high two 32-bit lanes to 64 bits. */
  widen(half: 'low' | 'high', sign: 's' | 'u'): V128 {
    return apply(V128, `i64x2.extend_${half}_i32x4_${sign}`, [this]);
  }
  /** Picks bytes by position: 0 to 15 from this vector, 16 to 31 from the other. */
  shuffle(other: V128, positions: readonly number[]): V128 {
    return apply(V128, 'i8x16.shuffle', [this, other], positions);
  }
  /** Looks each byte of `positions` up in this vector. A position past 15 gives 0. */
  swizzle(positions: V128): V128 {
    return apply(V128, 'i8x16.swizzle', [this, positions]);
  }
  and(other: V128): V128 {
    return apply(V128, 'v128.and', [this, other]);
  }
  or(other: V128): V128 {
    return apply(V128, 'v128.or', [this, other]);
  }
  xor(other: V128): V128 {
    return apply(V128, 'v128.xor', [this, other]);
  }
  /** Uses this vector as a mask to choose bit by bit. */
  select(ifSet: V128, ifClear: V128): V128 {
    return apply(V128, 'v128.bitselect', [ifSet, ifClear, this]);
  }
  anyBitSet(): I32 {
    return apply(I32, 'v128.any_true', [this]);
  }
  /** The top bit of each byte, gathered into 16 bits. */
  topBits(): I32 {
    return apply(I32, 'i8x16.bitmask', [this]);
  }
  withI64Lane(lane: number, value: I64): V128 {
    return apply(V128, 'i64x2.replace_lane', [this, value], [lane]);
  }
  i32Lane(lane: number): I32 {
    return apply(I32, 'i32x4.extract_lane', [this], [lane]);
  }
  i64Lane(lane: number): I64 {
    return apply(I64, 'i64x2.extract_lane', [this], [lane]);
  }
  f64Lane(lane: number): F64 {
    return apply(F64, 'f64x2.extract_lane', [this], [lane]);
  }
}
