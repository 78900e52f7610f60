import { type DataType, sameType, typeName } from '../../core/types.ts';
import type { Expression, Interval, Literal } from '../plan.ts';
import { isDated, isTemporal, TIMESTAMP, tickOf, zoneOf } from './clock.ts';
import { durationFor, intervalLiteral, intervalOf, lengthOf } from './intervals.ts';
import { isNullLiteral, literal, textOf } from './literals.ts';
import { fits, isExact, isNumeric, scaleOf, shiftDigits } from './numbers.ts';
import { parseMoment, parseText, ticksOf } from './parse.ts';
import { mismatch } from './rule.ts';

/** A cast that the query spells out. */
export function typeCast(operand: Expression, type: DataType, orNull: boolean): Expression {
  if (type.kind !== 'timestamp' || type.zone === undefined) return convert(operand, type, orNull);
  const text = textOf(operand);
  const moment = text === undefined ? undefined : parseMoment(text.trim());
  if (moment !== undefined && moment.offset === undefined) {
    return { kind: 'cast', type, operand: convert(operand, TIMESTAMP, orNull), orNull };
  }
  return convert(operand, { ...type, zone: zoneOf(operand.type) ?? type.zone }, orNull);
}

/** `TIMESTAMPTZ '…'` without an offset is left as a cast, so that a column beside it can lend its zone. */
export function withoutAssumedZone(expression: Expression): Expression {
  if (expression.kind !== 'cast' || zoneOf(expression.type) === undefined) return expression;
  const { operand } = expression;
  return operand.kind === 'literal' && sameType(operand.type, TIMESTAMP) ? operand : expression;
}

/** A cast that a rule needs. */
export function castTo(expression: Expression, type: DataType): Expression {
  return convert(zoneOf(type) === undefined ? expression : withoutAssumedZone(expression), type, false);
}

function convert(operand: Expression, type: DataType, orNull: boolean): Expression {
  if (sameType(operand.type, type)) return operand;
  if (isNullLiteral(operand)) return literal(type.kind === 'interval' ? durationFor(undefined) : type, null);
  const text = textOf(operand);
  if (text !== undefined) return fromText(text, type, orNull);
  if (!canCast(operand.type, type)) {
    throw mismatch(`There is no cast from ${typeName(operand.type)} to ${typeName(type)}.`);
  }
  const value = operand.kind === 'literal' ? fold(operand, type) : undefined;
  // A constant that does not fit stays a cast, which fails only if a row reaches it.
  return value === undefined ? { kind: 'cast', type, operand, orNull } : literal(type, value);
}

function fromText(text: string, type: DataType, orNull: boolean): Expression {
  if (type.kind === 'interval') return intervalLiteral(text);
  if (type.kind === 'duration') return convert(intervalLiteral(text), type, orNull);
  const value = parseText(text, type);
  if (value !== undefined || orNull) return literal(type, value ?? null);
  throw mismatch(`'${text}' is not a valid ${typeName(type)}. A column's name takes double quotes or none.`);
}

function canCast(from: DataType, to: DataType): boolean {
  const isNumber = (type: DataType): boolean => isNumeric(type) || type.kind === 'boolean';
  const isBytes = (type: DataType): boolean => type.kind === 'binary' || type.kind === 'fixedBinary';
  if (from.kind === 'interval') return to.kind === 'duration';
  if (from.kind === 'list' || to.kind === 'interval') return false;
  if (from.kind === 'string') return to.kind !== 'duration';
  return (
    to.kind === 'string' ||
    (isNumber(from) && isNumber(to)) ||
    (isBytes(from) && isBytes(to)) ||
    (isDated(from) && isDated(to)) ||
    (isTemporal(from) && from.kind === to.kind) ||
    (from.kind === 'timestamp' && to.kind === 'time')
  );
}

function fold(operand: Literal, to: DataType): Literal['value'] | undefined {
  const { type: from, value } = operand;
  if (intervalOf(operand) !== undefined && to.kind === 'duration') {
    const ticks = lengthOf(value as Interval) / tickOf(to.unit);
    if (BigInt.asIntN(64, ticks) === ticks) return ticks;
    throw mismatch(`The interval is too long for ${typeName(to)}.`);
  }
  if (typeof value === 'number' && to.kind === 'float' && to.bits === 64) return value;
  if (typeof value !== 'bigint') return undefined;
  if (isExact(from) && to.kind === 'float') return parseText(`${value}e${-scaleOf(from)}`, to);
  if (isExact(from) && isExact(to)) {
    const shifted = shiftDigits(value, scaleOf(to) - scaleOf(from));
    return fits(shifted, to) ? shifted : undefined;
  }
  if (!isDated(from) || to.kind !== 'timestamp' || tickOf(to.unit) > tickOf(from.unit)) return undefined;
  if (zoneOf(from) !== undefined && to.zone === undefined) return undefined;
  return ticksOf({ wallClock: value * tickOf(from.unit), offset: zoneOf(from) ? 0 : undefined }, to);
}
