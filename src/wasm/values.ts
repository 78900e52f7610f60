import { float64, signed, type ValueType } from './binary.ts';
import { body, type Operand } from './body.ts';

/** An immutable value of the generated program. Its methods emit code and return the result. */
export abstract class Value implements Operand {
  abstract readonly type: ValueType;
  private readonly source: Pick<Operand, 'push'>;

  constructor(source: Pick<Operand, 'push'>) {
    this.source = source;
  }

  push(): void {
    this.source.push();
  }
}

/** The class of a value, which doubles as its type in signatures. */
export interface Kind<T extends Value = Value> {
  new (source: Pick<Operand, 'push'>): T;
  readonly type: ValueType;
}

export function kindOf<T extends Value>(value: T): Kind<T> {
  return value.constructor as Kind<T>;
}

/** Emits one instruction, or a chain that passes its result along, and names what comes out. */
export function apply<T extends Value>(
  kind: Kind<T>,
  instruction: string | readonly string[],
  operands: readonly Operand[],
  immediates?: readonly number[],
): T {
  for (const operand of operands) operand.push();
  for (const step of typeof instruction === 'string' ? [instruction] : instruction) {
    body().emit(step, immediates);
  }
  return new kind(body().pop(kind.type));
}

/** Integer constants that are 0. */
const zeros = new WeakSet<Value>();

function integer<T extends Value>(kind: Kind<T>, bits: number, value: number | bigint): T {
  const constant = new kind({
    push: () => body().emit(`${kind.type}.const`, signed(BigInt.asIntN(bits, BigInt(value)))),
  });
  if (Number(value) === 0) zeros.add(constant);
  return constant;
}

export function i32(value: number | bigint): I32 {
  return integer(I32, 32, value);
}

export function i64(value: number | bigint): I64 {
  return integer(I64, 64, value);
}

export function f64(value: number): F64 {
  return new F64({ push: () => body().emit('f64.const', float64(value)) });
}

/** A value, or a constant that takes its type. */
export type Like<T extends Value> = T | number | bigint;

/** Gives a constant the type `kind`, and refuses a value of another type at the line that passed it. */
export function coerce<T extends Value>(kind: Kind<T>, value: Like<T>): T {
  if (value instanceof Value) {
    if (value.type !== kind.type) throw new TypeError(`Expected ${kind.type}, found ${value.type}`);
    return value;
  }
  const constant: Value = kind.type === 'f64' ? f64(Number(value)) : (kind.type === 'i32' ? i32 : i64)(value);
  return coerce(kind, constant as T);
}

/** Values that are known to be 0 or 1, each with a way to compute its opposite that V8 would not find. */
const comparisons = new WeakMap<I32, (() => I32) | undefined>();

function comparison(result: I32, opposite?: () => I32): I32 {
  comparisons.set(result, opposite);
  return result;
}

/** The order of floats has no opposites, since NaN is neither below nor above. */
const OPPOSITES = new Map(
  Object.entries({ eq: 'ne', lt_s: 'ge_s', le_s: 'gt_s', lt_u: 'ge_u', le_u: 'gt_u' }).flatMap(([a, b]) => [
    [a, b],
    [b, a],
  ]),
);

abstract class Scalar extends Value {
  protected unary(operation: string): this {
    return apply(kindOf(this), `${this.type}.${operation}`, [this]);
  }

  protected binary(operation: string, other: Like<this>): this {
    return apply(kindOf(this), `${this.type}.${operation}`, [this, coerce(kindOf(this), other)]);
  }

  protected compare(operation: string, other: Like<this>): I32 {
    const opposite = OPPOSITES.get(operation);
    return comparison(
      apply(I32, `${this.type}.${operation}`, [this, coerce(kindOf(this), other)]),
      opposite === undefined ? undefined : () => this.compare(opposite, other),
    );
  }

  add(other: Like<this>): this {
    return this.binary('add', other);
  }
  sub(other: Like<this>): this {
    return this.binary('sub', other);
  }
  mul(other: Like<this>): this {
    return this.binary('mul', other);
  }
  eq(other: Like<this>): I32 {
    return this.compare('eq', other);
  }
  ne(other: Like<this>): I32 {
    return this.compare('ne', other);
  }
}

/** Division, comparison and right shift are signed; their twins that end in `U` are unsigned. */
abstract class Integer extends Scalar {
  div(other: Like<this>): this {
    return this.binary('div_s', other);
  }
  divU(other: Like<this>): this {
    return this.binary('div_u', other);
  }
  rem(other: Like<this>): this {
    return this.binary('rem_s', other);
  }
  remU(other: Like<this>): this {
    return this.binary('rem_u', other);
  }
  shr(other: Like<this>): this {
    return this.binary('shr_s', other);
  }
  shrU(other: Like<this>): this {
    return this.binary('shr_u', other);
  }
  and(other: Like<this>): this {
    return this.binary('and', other);
  }
  or(other: Like<this>): this {
    return this.binary('or', other);
  }
  xor(other: Like<this>): this {
    return this.binary('xor', other);
  }
  shl(other: Like<this>): this {
    return this.binary('shl', other);
  }
  rotl(other: Like<this>): this {
    return this.binary('rotl', other);
  }
  lt(other: Like<this>): I32 {
    return this.compare('lt_s', other);
  }
  ltU(other: Like<this>): I32 {
    return this.compare('lt_u', other);
  }
  le(other: Like<this>): I32 {
    return this.compare('le_s', other);
  }
  leU(other: Like<this>): I32 {
    return this.compare('le_u', other);
  }
  gt(other: Like<this>): I32 {
    return this.compare('gt_s', other);
  }
  gtU(other: Like<this>): I32 {
    return this.compare('gt_u', other);
  }
  ge(other: Like<this>): I32 {
    return this.compare('ge_s', other);
  }
  geU(other: Like<this>): I32 {
    return this.compare('ge_u', other);
  }
  leadingZeros(): this {
    return this.unary('clz');
  }
  trailingZeros(): this {
    return this.unary('ctz');
  }
  countOnes(): this {
    return this.unary('popcnt');
  }
  isZero(): I32 {
    return comparison(apply(I32, `${this.type}.eqz`, [this]), () => this.ne(0));
  }
  neg(): this {
    return coerce(kindOf(this), 0).sub(this);
  }
  min(other: Like<this>): this {
    return this.lt(other).select(this, coerce(kindOf(this), other));
  }
  max(other: Like<this>): this {
    return this.gt(other).select(this, coerce(kindOf(this), other));
  }
  toF64(): F64 {
    return apply(F64, `f64.convert_${this.type}_s`, [this]);
  }
  toF64U(): F64 {
    return apply(F64, `f64.convert_${this.type}_u`, [this]);
  }
}

/** Also an address, and a condition: comparisons give 0 or 1. */
export class I32 extends Integer {
  static readonly type = 'i32';
  readonly type = 'i32';

  /** Logical negation. */
  not(): I32 {
    if (!comparisons.has(this)) return this.isZero();
    return comparisons.get(this)?.() ?? comparison(this.isZero(), () => this);
  }
  protected override binary(operation: string, other: Like<this>): this {
    const result = super.binary(operation, other);
    const isLogic = operation === 'and' || operation === 'or';
    if (isLogic && other instanceof I32 && comparisons.has(this) && comparisons.has(other))
      comparison(result);
    return result;
  }
  /** Chooses without a branch. For integers that takes a mask: Node 20 compiles their `select` to a branch. */
  select<T extends Value>(ifTrue: T, ifFalse: T): T {
    const other = coerce(kindOf(ifTrue), ifFalse);
    if (!(ifTrue instanceof Integer && other instanceof Integer)) {
      return apply(kindOf(ifTrue), 'select', [ifTrue, other, this]);
    }
    const masked = (value: Integer, bit: I32): Integer =>
      value.and((value instanceof I64 ? bit.toI64U() : bit).neg());
    const chosen: Value = zeros.has(ifTrue)
      ? masked(other, this.not())
      : masked(ifTrue.xor(other), comparisons.has(this) ? this : this.ne(0)).xor(other);
    return chosen as T;
  }
  /** Not `i64.extend_i32_s`: on Arm, Node 20 aborts if it optimises that on the low half of a wide load. */
  toI64(): I64 {
    return this.toI64U().signedLowHalf();
  }
  toI64U(): I64 {
    return apply(I64, 'i64.extend_i32_u', [this]);
  }
  /** The float32 with these bits. */
  asFloat32(): F64 {
    return apply(F64, ['f32.reinterpret_i32', 'f64.promote_f32'], [this]);
  }
}

export class I64 extends Integer {
  static readonly type = 'i64';
  readonly type = 'i64';

  /** The low half. */
  toI32(): I32 {
    return apply(I32, 'i32.wrap_i64', [this]);
  }
  signedLowHalf(): I64 {
    return apply(I64, 'i64.extend32_s', [this]);
  }
  /** The float64 with these bits. */
  asFloat(): F64 {
    return apply(F64, 'f64.reinterpret_i64', [this]);
  }
}

export class F64 extends Scalar {
  static readonly type = 'f64';
  readonly type = 'f64';

  div(other: Like<this>): this {
    return this.binary('div', other);
  }
  min(other: Like<this>): this {
    return this.binary('min', other);
  }
  max(other: Like<this>): this {
    return this.binary('max', other);
  }
  copysign(other: Like<this>): this {
    return this.binary('copysign', other);
  }
  lt(other: Like<this>): I32 {
    return this.compare('lt', other);
  }
  le(other: Like<this>): I32 {
    return this.compare('le', other);
  }
  gt(other: Like<this>): I32 {
    return this.compare('gt', other);
  }
  ge(other: Like<this>): I32 {
    return this.compare('ge', other);
  }
  abs(): this {
    return this.unary('abs');
  }
  neg(): this {
    return this.unary('neg');
  }
  ceil(): this {
    return this.unary('ceil');
  }
  floor(): this {
    return this.unary('floor');
  }
  trunc(): this {
    return this.unary('trunc');
  }
  nearest(): this {
    return this.unary('nearest');
  }
  sqrt(): this {
    return this.unary('sqrt');
  }
  isNaN(): I32 {
    return this.ne(this);
  }
  /** Truncates, and saturates at the ends of the range. */
  toI64(): I64 {
    return apply(I64, 'i64.trunc_sat_f64_s', [this]);
  }
  toI64U(): I64 {
    return apply(I64, 'i64.trunc_sat_f64_u', [this]);
  }
  bits(): I64 {
    return apply(I64, 'i64.reinterpret_f64', [this]);
  }
  /** The bits of the nearest float32. */
  float32Bits(): I32 {
    return apply(I32, ['f32.demote_f64', 'i32.reinterpret_f32'], [this]);
  }
}
