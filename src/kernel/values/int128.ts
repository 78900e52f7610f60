import {
  choose,
  F64,
  type I32,
  I64,
  i64,
  leave,
  loopWhile,
  routine,
  variable,
  when,
} from '../../wasm/index.ts';

const LOW_HALF = 0xffff_ffffn;
const WORD = 2 ** 64;

/** A 128-bit integer in two's complement. Like the machine's integers it wraps, and `U` means unsigned. */
export class Int128 {
  readonly low: I64;
  readonly high: I64;

  constructor(low: I64, high: I64) {
    this.low = low;
    this.high = high;
  }

  static constant(value: bigint): Int128 {
    return new Int128(i64(value), i64(value >> 64n));
  }

  static signed(word: I64): Int128 {
    return new Int128(word, word.shr(63));
  }

  static unsigned(word: I64): Int128 {
    return new Int128(word, i64(0));
  }

  /** From one signed word or two, the low one first, as `SqlValue.words` has them. */
  static ofWords([low, high]: readonly I64[]): Int128 {
    return high === undefined ? Int128.signed(low!) : new Int128(low!, high);
  }

  /** The whole part of a float from 0 up to 2^128. */
  static ofFloatU(value: F64): Int128 {
    const high = value.mul(1 / WORD).floor();
    return new Int128(value.sub(high.mul(WORD)).toI64U(), high.toI64U());
  }

  static select(condition: I32, ifTrue: Int128, ifFalse: Int128): Int128 {
    return new Int128(condition.select(ifTrue.low, ifFalse.low), condition.select(ifTrue.high, ifFalse.high));
  }

  /** The whole product of two unsigned words. */
  static productU(a: I64, b: I64): Int128 {
    const [a0, a1, b0, b1] = [a.and(LOW_HALF), a.shrU(32), b.and(LOW_HALF), b.shrU(32)];
    const first = a1.mul(b0).add(a0.mul(b0).shrU(32));
    const second = a0.mul(b1).add(first.and(LOW_HALF));
    return new Int128(a.mul(b), a1.mul(b1).add(first.shrU(32)).add(second.shrU(32)));
  }

  /** The whole product of two signed words. */
  static product(a: I64, b: I64): Int128 {
    const { low, high } = Int128.productU(a, b);
    return new Int128(low, high.sub(a.shr(63).and(b)).sub(b.shr(63).and(a)));
  }

  get words(): [I64, I64] {
    return [this.low, this.high];
  }

  add(other: Int128): Int128 {
    const low = this.low.add(other.low);
    return new Int128(low, this.high.add(other.high).add(low.ltU(other.low).toI64U()));
  }

  sub(other: Int128): Int128 {
    const borrow = this.low.ltU(other.low).toI64U();
    return new Int128(this.low.sub(other.low), this.high.sub(other.high).sub(borrow));
  }

  mul(other: Int128): Int128 {
    const { low, high } = Int128.productU(this.low, other.low);
    return new Int128(low, high.add(this.low.mul(other.high)).add(this.high.mul(other.low)));
  }

  neg(): Int128 {
    return Int128.constant(0n).sub(this);
  }

  negIf(condition: I32): Int128 {
    return Int128.select(condition, this.neg(), this);
  }

  /** The magnitude, which is right for every value when read as unsigned. */
  abs(): Int128 {
    return this.negIf(this.isNegative());
  }

  /** The quotient and the remainder. The divisor must not be zero. */
  divideU(divisor: Int128): [Int128, Int128] {
    const [q0, q1, r0, r1] = divideUnsigned(...this.words, ...divisor.words);
    return [new Int128(q0, q1), new Int128(r0, r1)];
  }

  /** The quotient, truncated towards zero, and the remainder. The divisor must not be zero. */
  divide(divisor: Int128): [Int128, Int128] {
    const [quotient, remainder] = this.abs().divideU(divisor.abs());
    return [quotient.negIf(this.high.xor(divisor.high).lt(0)), remainder.negIf(this.isNegative())];
  }

  eq(other: Int128): I32 {
    return this.low.eq(other.low).and(this.high.eq(other.high));
  }

  lt(other: Int128): I32 {
    return this.high.eq(other.high).select(this.low.ltU(other.low), this.high.lt(other.high));
  }

  ltU(other: Int128): I32 {
    return this.high.eq(other.high).select(this.low.ltU(other.low), this.high.ltU(other.high));
  }

  isZero(): I32 {
    return this.low.or(this.high).isZero();
  }

  isNegative(): I32 {
    return this.high.lt(0);
  }

  /** Whether `low`, read as signed, is the whole value. */
  fitsWord(): I32 {
    return this.high.eq(this.low.shr(63));
  }

  /** Whether the magnitude is less than `limit`. */
  isWithin(limit: bigint): I32 {
    return this.add(Int128.constant(limit - 1n)).ltU(Int128.constant(2n * limit - 1n));
  }

  /** The nearest float. */
  toF64(): F64 {
    return choose(
      F64,
      this.fitsWord(),
      () => this.low.toF64(),
      () => this.abs().toF64U().copysign(this.high.toF64()),
    );
  }

  toF64U(): F64 {
    const spare = this.high.leadingZeros();
    const top = this.high.shl(spare).or(this.low.shrU(1).shrU(spare.xor(63)));
    // Any bit that is shifted out breaks a tie, so it survives as the lowest one.
    const sticky = this.low.shl(spare).ne(0).toI64U();
    const scale = i64(1023 + 64)
      .sub(spare)
      .shl(52)
      .asFloat();
    return this.high.isZero().select(this.low.toF64U(), top.or(sticky).toF64U().mul(scale));
  }
}

export function int128Variable(initial: Int128): { get(): Int128; set(value: Int128): void } {
  const [low, high] = [variable(initial.low), variable(initial.high)];
  return {
    get: () => new Int128(low.get(), high.get()),
    set: (value) => {
      low.set(value.low);
      high.set(value.high);
    },
  };
}

/** Shrinks a float quotient by more than its rounding errors, so that it never overshoots. */
const UNDERESTIMATE = 1 - 2 ** -50;

const divideUnsigned = routine('divide128', [I64, I64, I64, I64], [I64, I64, I64, I64], (n0, n1, d0, d1) => {
  when(n1.or(d1).isZero(), () => leave(n0.divU(d0), i64(0), n0.remU(d0), i64(0)));
  const divisor = new Int128(d0, d1);
  const quotient = int128Variable(Int128.constant(0n));
  const remainder = int128Variable(new Int128(n0, n1));
  // Each round finds some 49 more bits of the quotient.
  loopWhile(
    () => remainder.get().ltU(divisor).not(),
    () => {
      const step = Int128.ofFloatU(remainder.get().toF64U().div(divisor.toF64U()).mul(UNDERESTIMATE).max(1));
      quotient.set(quotient.get().add(step));
      remainder.set(remainder.get().sub(step.mul(divisor)));
    },
  );
  return [...quotient.get().words, ...remainder.get().words] as [I64, I64, I64, I64];
});
