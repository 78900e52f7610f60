import {
  type ExactType,
  fits,
  MAX_PRECISION,
  powerOfTen,
  rangeOf,
  scaleOf,
  WORD_PRECISION,
} from '../../../sql/typing/numbers.ts';
import { choose, F64, f64, type I32, i32, when } from '../../../wasm/index.ts';
import { Int128, int128Variable } from '../../values/int128.ts';
import { anyOf, type SqlValue } from '../../values/value.ts';
import {
  type Checked,
  divideRounding,
  INT64_MAX,
  INT64_MIN,
  isOutside,
  type Rounding,
  roundsAway,
} from './integers.ts';
import { exactProduct } from './pairs.ts';

/** Whether the type's values fit a signed word. Arrow data can break a decimal's promise, so that is checked. */
export function isNarrow(type: ExactType): boolean {
  return type.kind === 'integer' ? type.signed || type.bits < 64 : type.precision <= WORD_PRECISION;
}

/** The unscaled value, or its low half if it has 256 bits. */
export function widened(value: SqlValue): Int128 {
  const isUnsigned = value.type.kind === 'integer' && !value.type.signed;
  return isUnsigned ? Int128.unsigned(value.integer) : Int128.ofWords(value.words);
}

export function exceeds128Bits({ words }: SqlValue): I32 | undefined {
  return anyOf(words.slice(2).map((word) => word.ne(words[1]!.shr(63))));
}

export function chooseWide(condition: I32, ifTrue: () => Int128, ifFalse: () => Int128): Int128 {
  const result = int128Variable(Int128.constant(0n));
  when(
    condition,
    () => result.set(ifTrue()),
    () => result.set(ifFalse()),
  );
  return result.get();
}

/** Divides by a power of ten. */
export function dropDigits(value: Int128, digits: number, mode: Rounding): Int128 {
  if (digits > MAX_PRECISION)
    return dropDigits(dropDigits(value, MAX_PRECISION, mode === 'round' ? 'trunc' : mode), 1, mode);
  const divisor = powerOfTen(digits);
  const inFull = (): Int128 => {
    const [quotient, rest] = value.abs().divideU(Int128.constant(divisor));
    const isHalfOrMore = rest.ltU(Int128.constant(divisor / 2n)).not();
    const away = roundsAway(mode, value.isNegative(), rest.isZero().not(), isHalfOrMore);
    return quotient.add(Int128.unsigned(away.toI64U())).negIf(value.isNegative());
  };
  if (digits > WORD_PRECISION) return inFull();
  return chooseWide(value.fitsWord(), () => Int128.signed(divideRounding(value.low, divisor, mode)), inFull);
}

/** Multiplies by a power of ten, which may be 1, and checks the product against the range of `type`. */
export function appendDigits(value: Int128, digits: number, type: ExactType): Checked<Int128> {
  const factor = powerOfTen(digits);
  const [least, greatest] = rangeOf(type).map((end) => end / factor) as [bigint, bigint];
  const misfit =
    least >= INT64_MIN && greatest <= INT64_MAX
      ? value
          .fitsWord()
          .not()
          .or(isOutside(value.low, least, greatest))
      : Int128.constant(greatest - least).ltU(value.sub(Int128.constant(least)));
  return [scaled(value, factor, type), misfit];
}

function scaled(value: Int128, factor: bigint, type: ExactType): Int128 {
  if (isNarrow(type)) return Int128.signed(value.low.mul(factor));
  return factor === 1n ? value : value.mul(Int128.constant(factor));
}

/** Converts between integers and decimals. */
export function rescale(value: SqlValue, to: ExactType): Checked<Int128> {
  const from = value.type as ExactType;
  const digits = scaleOf(to) - scaleOf(from);
  const wide = widened(value);
  const factor = powerOfTen(Math.max(digits, 0));
  const isRoomy = digits >= 0 && rangeOf(from).every((end) => fits(end * factor, to));
  if (isRoomy && from.kind === 'integer') return [scaled(wide, factor, to), i32(0)];
  if (isRoomy && digits === 0 && to.kind === 'decimal' && from.bits <= to.bits) return [wide, i32(0)];
  const [result, misfit] = appendDigits(
    digits < 0 ? dropDigits(wide, -digits, 'round') : wide,
    Math.max(digits, 0),
    to,
  );
  return [result, anyOf([misfit, exceeds128Bits(value)])!];
}

/** Ten to a power, correctly rounded, which `**` does not promise. */
export function floatPowerOfTen(exponent: number): number {
  return Number(`1e${exponent}`);
}

/** Floats hold every integer, and every power of ten, up to these. */
const LAST_EXACT = 2n ** 53n;
const LAST_EXACT_POWER = 22;

export function exactToFloat(value: SqlValue): F64 {
  const type = value.type as ExactType;
  if (type.kind === 'integer') return isNarrow(type) ? value.integer.toF64() : value.integer.toF64U();
  const { scale } = type;
  const scaled = (digits: F64): F64 =>
    scale < 0 ? digits.mul(floatPowerOfTen(-scale)) : digits.div(floatPowerOfTen(scale));
  const wide = widened(value);
  if (type.precision > MAX_PRECISION) {
    const high = Int128.ofWords(value.words.slice(2))
      .toF64()
      .mul(2 ** 128);
    return scaled(exceeds128Bits(value)!.select(high.add(wide.toF64U()), wide.toF64()));
  }
  const isLong = wide
    .fitsWord()
    .not()
    .or(isOutside(wide.low, -LAST_EXACT, LAST_EXACT));
  const inFull = (): F64 => {
    if (scale > 0) return nearestQuotient(wide, powerOfTen(scale));
    return scaled(isNarrow(type) ? wide.toF64() : byHalves(wide));
  };
  return scale > LAST_EXACT_POWER ? inFull() : choose(F64, isLong, inFull, () => scaled(wide.low.toF64()));
}

/** Corrects the quotient of the rounded operands by what it leaves over, so that it is rounded only once. */
function nearestQuotient(dividend: Int128, divisor: bigint): F64 {
  const size = dividend.abs();
  const [top, bottom] = [size.toF64U(), Number(divisor)];
  const guess = top.div(bottom);
  const product = exactProduct(guess, f64(bottom));
  const rest = top
    .sub(product.high)
    .sub(product.low)
    .add(size.sub(Int128.ofFloatU(top)).toF64())
    .sub(guess.mul(Number(divisor - BigInt(bottom))));
  return guess.add(rest.div(bottom)).copysign(dividend.high.toF64());
}

/** Rounds twice, as DuckDB does for a whole number, so that values fall into the same groups. */
function byHalves({ low, high }: Int128): F64 {
  return high.eq(-1).select(low.xor(-1).toF64U().neg().sub(1), low.toF64U().add(high.toF64().mul(2 ** 64)));
}

/** Converts a float that is already whole and scaled. */
export function wholeToExact(whole: F64, to: ExactType): Checked<Int128> {
  const [least, greatest] = rangeOf(to);
  if (to.kind === 'integer') {
    const isInside = whole.ge(Number(least)).and(whole.lt(Number(greatest + 1n)));
    return [Int128.signed(to.signed ? whole.toI64() : whole.toI64U()), isInside.not()];
  }
  const result = isNarrow(to)
    ? Int128.signed(whole.toI64())
    : Int128.ofFloatU(whole.abs()).negIf(whole.lt(0));
  return [
    result,
    whole
      .abs()
      .lt(Number(greatest + 1n))
      .not(),
  ];
}
