import { BINARY, type DataType, FLOAT64, NULL, STRING, sameType, typeName } from '../../core/types.ts';
import type { Expression } from '../plan.ts';
import { castTo, withoutAssumedZone } from './casts.ts';
import { DATE, finerUnit, isDated, TIMESTAMPTZ, unitFor, zoneOf } from './clock.ts';
import { durationFor, intervalOf } from './intervals.ts';
import { integerOf, isUntyped, textOf } from './literals.ts';
import {
  asDecimal,
  decimal,
  type ExactType,
  FLOAT32,
  fits,
  isExact,
  isNumeric,
  MAX_PRECISION,
  scaleOf,
} from './numbers.ts';
import { parseMoment } from './parse.ts';
import { mismatch } from './rule.ts';

/** Casts the expressions to one type that holds them all. */
export function unify(expressions: readonly Expression[]): Expression[] {
  const type = commonType(expressions);
  return expressions.map((expression) => castTo(expression, type));
}

export function commonType(expressions: readonly Expression[]): DataType {
  // Columns go first: literals take their zone, and their width if they fit it.
  const isConstant = (expression: Expression): number =>
    Number(withoutAssumedZone(expression).kind === 'literal');
  const typed = expressions.filter((each) => !isUntyped(each)).sort((a, b) => isConstant(a) - isConstant(b));
  const type = typed.reduce(widenFor, NULL);
  const texts = expressions.flatMap((expression) => textOf(expression) ?? []);
  if (type.kind === 'null') return texts.length > 0 ? STRING : NULL;
  return texts.reduce(widenForText, type);
}

function widenFor(type: DataType, expression: Expression): DataType {
  const integer = integerOf(expression);
  if (integer !== undefined && type.kind === 'integer' && fits(integer, type)) return type;
  const own = expression.type.kind === 'interval' ? durationFor(intervalOf(expression)) : expression.type;
  const wider = type.kind === 'null' || sameType(type, own) ? own : (widen(type, own) ?? widen(own, type));
  if (wider !== undefined) return wider;
  throw mismatch(`The types ${typeName(type)} and ${typeName(own)} do not mix. Cast one to the other.`);
}

/** Quoted text never loses digits to the type beside it. */
function widenForText(type: DataType, text: string): DataType {
  if (type.kind === 'float' && type.bits === 16) return FLOAT32;
  if (type.kind === 'duration' || type.kind === 'time') return { ...type, unit: finerUnit(type.unit, 'us') };
  if (type.kind !== 'timestamp') return type;
  return { ...type, unit: finerUnit(type.unit, unitFor(parseMoment(text.trim())?.wallClock ?? 0n)) };
}

function widen(a: DataType, b: DataType): DataType | undefined {
  if (isExact(a) && isExact(b)) return widenExact(a, b);
  if (a.kind === 'float' && isNumeric(b)) {
    return a.bits === 64 || sameType(b, FLOAT64) ? FLOAT64 : FLOAT32;
  }
  if (a.kind === 'integer' && b.kind === 'boolean') return a;
  if (a.kind === 'date' && b.kind === 'date') return DATE;
  if (a.kind === 'timestamp' && isDated(b)) {
    const unit = b.kind === 'date' ? a.unit : finerUnit(a.unit, b.unit);
    const zone = a.zone ?? zoneOf(b);
    return zone === undefined ? { kind: 'timestamp', unit } : { ...TIMESTAMPTZ, unit, zone };
  }
  if ((a.kind === 'time' || a.kind === 'duration') && a.kind === b.kind) {
    return { ...a, unit: finerUnit(a.unit, b.unit) };
  }
  return (a.kind === 'binary' || a.kind === 'fixedBinary') && b.kind === 'fixedBinary' ? BINARY : undefined;
}

function widenExact(a: ExactType, b: ExactType): DataType {
  if (a.kind === 'integer' && b.kind === 'integer') {
    const signed = a.signed || b.signed;
    const bits = Math.max(...[a, b].map((type) => (type.signed === signed ? type.bits : type.bits * 2)));
    if (bits <= 64) return { kind: 'integer', bits: bits as 64, signed };
  }
  // A decimal past 38 digits is never computed with, but it can be compared as it is.
  const vast = [a, b].find((type) => type.kind === 'decimal' && type.precision > MAX_PRECISION);
  if (vast !== undefined && scaleOf(vast) === Math.max(scaleOf(a), scaleOf(b))) return vast;
  const [left, right] = [asDecimal(a), asDecimal(b)];
  const scale = Math.max(left.scale, right.scale);
  return decimal(Math.max(left.precision - left.scale, right.precision - right.scale) + scale, scale);
}

/** The argument as `type`, if it is untyped or `accepts` its type. */
export function argument(
  expression: Expression,
  type: DataType,
  accepts = (own: DataType): boolean => own.kind === type.kind,
): Expression | undefined {
  return isUntyped(expression) || accepts(expression.type) ? castTo(expression, type) : undefined;
}

export function allPresent<T>(items: readonly (T | undefined)[]): items is readonly T[] {
  return !items.includes(undefined);
}
