import { type DataType, INT32, sameType, typeName } from '../../core/types.ts';
import type { Cast } from '../../sql/plan.ts';
import { isTemporal, zoneOf } from '../../sql/typing/clock.ts';
import { decimal, isExact, MAX_PRECISION, scaleOf } from '../../sql/typing/numbers.ts';
import { type F64, type I32, type I64, i32, type Value, variable } from '../../wasm/index.ts';
import { anyOf, holdsBytes, SqlValue, unlessNull } from '../values/value.ts';
import { roundedTo } from './numbers/arithmetic.ts';
import { exactToFloat, floatPowerOfTen, rescale, wholeToExact } from './numbers/exact.ts';
import { isFiniteFloat, roundFloat } from './numbers/rounding.ts';
import { failUnless } from './operation.ts';
import { formatValue } from './text/format.ts';
import { parseValue } from './text/parse.ts';
import { convertTime } from './time/convert.ts';

/** Emits a cast of `value`, which is the cast's operand. */
export function evaluateCast({ type, orNull }: Cast, value: SqlValue): SqlValue {
  const from = value.type;
  if (sameType(from, type)) return value;
  if (from.kind === 'null') return SqlValue.null(type);
  if (from.kind === 'string')
    return unlessNull(type, value.isNull, () => parseValue(value.bytes, type, orNull));
  if (type.kind === 'string')
    return unlessNull(type, value.isNull, () => SqlValue.ofBytes(type, formatValue(value)));
  // The bits under a null would send a zone's rules looking far and wide.
  const isGuarded = (zoneOf(from) ?? zoneOf(type)) !== undefined;
  if (!isGuarded) return checkedConversion(value, type, orNull);
  return unlessNull(type, value.isNull, () => checkedConversion(value.withNull(undefined), type, orNull));
}

function checkedConversion(value: SqlValue, type: DataType, orNull: boolean): SqlValue {
  const detail = `A value of ${typeName(value.type)} does not fit ${typeName(type)}. Cast to a wider type, or use try_cast for null.`;
  const hasFailed = variable(i32(0));
  const parts = convert(value, type, (condition) => {
    if (orNull) hasFailed.set(hasFailed.get().or(condition));
    else failUnless(value.isNull)(condition, { code: 'overflow', detail });
  });
  return new SqlValue(type, parts, anyOf([value.isNull, orNull ? hasFailed.get() : undefined]));
}

function convert(value: SqlValue, to: DataType, misfits: (condition: I32) => void): readonly Value[] {
  const from = value.type;
  if (holdsBytes(to)) {
    if (to.kind === 'fixedBinary') misfits(value.bytes.length.ne(to.bytes));
    return value.parts;
  }
  if (isTemporal(to)) return [convertTime(value, to, misfits)];
  if (from.kind === 'boolean') return convert(new SqlValue(INT32, [value.boolean.toI64U()]), to, misfits);
  if (to.kind === 'boolean') {
    return [from.kind === 'float' ? value.float.ne(0) : value.words.reduce((a, b) => a.or(b)).ne(0)];
  }
  if (to.kind === 'decimal' && to.bits === 256) {
    const [low, high] = convert(value, decimal(MAX_PRECISION, to.scale), misfits) as [I64, I64];
    return [low, high, high.shr(63), high.shr(63)];
  }
  if (isExact(to)) {
    const whole = (): F64 =>
      to.kind === 'integer'
        ? value.float.nearest()
        : roundFloat(value.float.mul(floatPowerOfTen(scaleOf(to))), 'round');
    const [result, misfit] = from.kind === 'float' ? wholeToExact(whole(), to) : rescale(value, to);
    misfits(misfit);
    return result.words;
  }
  const exact = from.kind === 'float' ? value.float : exactToFloat(value);
  const result = roundedTo(to, exact);
  if (result !== exact) misfits(isFiniteFloat(exact).gt(isFiniteFloat(result)));
  return [result];
}
