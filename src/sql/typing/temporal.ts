import { type DataType, FLOAT64, INT64, NULL, STRING, type TimeUnit } from '../../core/types.ts';
import type { Expression, Interval } from '../plan.ts';
import { castTo } from './casts.ts';
import { DATE, finerUnit, isDated, isTemporal, TIMESTAMP, TIMESTAMPTZ, unitFor, zoneOf } from './clock.ts';
import { argument, commonType, unify } from './coercion.ts';
import {
  durationFor,
  intervalLiteral,
  intervalOf,
  lengthOf,
  scaledInterval,
  UNITS,
  type Unit,
  unitNamed,
} from './intervals.ts';
import { integerOf, isNullLiteral, isUntyped, literal, stringLiteral, textOf } from './literals.ts';
import { isNumeric } from './numbers.ts';
import { call, invalid, type Rule, type Rules, rule, shared } from './rule.ts';
import { zoneRules } from './zones.ts';

/** `+`, `-` and `*` where an operand is a date, a time or a length of time. */
export function temporalArithmetic(
  name: string,
  left: Expression,
  right: Expression,
): Expression | undefined {
  const rank = ({ type }: Expression): number =>
    ['interval', 'duration', 'time', 'date', 'timestamp'].indexOf(type.kind);
  if (name !== '-' && rank(left) < rank(right)) return temporalArithmetic(name, right, left);
  if (isNullLiteral(left) && name === '-' && rank(right) >= 0) return literal(NULL, null);
  if (rank(left) < 0) return undefined;
  if (name === '*') return multiple(left, right);
  if (name !== '+' && name !== '-') return undefined;
  if (isNullLiteral(right)) return literal(commonType([left]), null);
  const sign = name === '+' ? 1n : -1n;
  const text = textOf(right);
  const interval = intervalOf(text !== undefined && name === '+' ? intervalLiteral(text) : right);
  const { type } = left;
  if (interval !== undefined && type.kind !== 'duration') {
    const signed = scaledInterval(interval, sign, intervalOf(left));
    if (type.kind === 'interval') return signed;
    const start = withUnit(left, unitFor(interval.nanoseconds));
    return call('add_interval', start.type, [start, signed]);
  }
  if (zoneOf(type) !== undefined && right.kind === 'call' && right.name === 'to_days') {
    const wallClock = castTo(left, { ...TIMESTAMP, unit: unitOf(type) });
    return castTo(temporalArithmetic(name, wallClock, right)!, type);
  }
  if (type.kind === 'date' && right.type.kind === 'integer') {
    return call(name, DATE, [castTo(left, DATE), castTo(right, INT64)]);
  }
  if (
    isDated(type) &&
    (right.type.kind === 'duration' || (right.type.kind === 'time' && type.kind === 'date'))
  ) {
    const start = withUnit(left, right.type.unit);
    return call(name, start.type, [start, castTo(right, { ...right.type, unit: unitOf(start.type) })]);
  }
  const args = unify([left, right]);
  const common = args[0]!.type;
  if (common.kind === 'duration') return call(name, common, args);
  if (name === '+' || !isDated(common)) return undefined;
  if (common.kind === 'timestamp') return call(name, { kind: 'duration', unit: common.unit }, args);
  return call(
    name,
    INT64,
    args.map((each) => castTo(each, DATE)),
  );
}

function multiple(length: Expression, count: Expression): Expression | undefined {
  const [interval, constant] = [intervalOf(length), integerOf(count)];
  if (interval !== undefined && constant !== undefined) return scaledInterval(interval, constant);
  if (interval !== undefined && interval.months !== 0) {
    throw invalid('An interval of months or years can be multiplied only by a constant.');
  }
  const type = interval === undefined ? length.type : durationFor(interval);
  const factor = argument(count, INT64);
  if (factor && interval?.nanoseconds === 0n) {
    return call('to_days', type, [call('*', INT64, [factor, literal(INT64, BigInt(interval.days))])]);
  }
  return type.kind === 'duration' && factor ? call('*', type, [castTo(length, type), factor]) : undefined;
}

function unitOf(type: DataType): TimeUnit {
  return isTemporal(type) && type.kind !== 'date' ? type.unit : 'us';
}

/** The value in a type that counts `unit` or finer. A date becomes a timestamp. */
function withUnit(value: Expression, unit: TimeUnit): Expression {
  const type = value.type.kind === 'time' || value.type.kind === 'timestamp' ? value.type : TIMESTAMP;
  return castTo(value, { ...type, unit: finerUnit(type.unit, unit) });
}

function asTemporal(value: Expression): Expression | undefined {
  if (isUntyped(value)) return castTo(value, TIMESTAMP);
  return isTemporal(value.type) || value.type.kind === 'interval' ? unify([value])[0] : undefined;
}

function asDated(value: Expression): Expression | undefined {
  const temporal = asTemporal(value);
  return temporal && isDated(temporal.type) ? temporal : undefined;
}

const CLOCK_PARTS = [
  'hour',
  'minute',
  'second',
  'millisecond',
  'microsecond',
  'nanosecond',
  'epoch',
] as const;
const OTHER_PARTS = ['dow', 'isodow', 'doy', 'isoyear', 'yearweek', 'epoch'] as const;
const PART_ALIASES = new Map([
  ['dayofweek', 'dow'],
  ['weekday', 'dow'],
  ['dayofyear', 'doy'],
]);

export type DatePart = Unit | (typeof OTHER_PARTS)[number];

function datePart(text: string, operand: Expression): Expression | undefined {
  const name = PART_ALIASES.get(text.toLowerCase()) ?? text.toLowerCase();
  const part = unitNamed(name) ?? OTHER_PARTS.find((other) => other === name);
  if (part === undefined) {
    throw invalid(
      `'${text}' is not a part of a date. Use ${[...Object.keys(UNITS), ...OTHER_PARTS].join(', ')}.`,
    );
  }
  const value = asTemporal(operand);
  if (value === undefined) return undefined;
  const isOnClock = CLOCK_PARTS.some((each) => each === part);
  if (!isDated(value.type) && !isOnClock && !(value.type.kind === 'duration' && part === 'day'))
    return undefined;
  return call('date_part', part === 'epoch' ? FLOAT64 : INT64, [stringLiteral(part), value]);
}

function unitArgument(expression: Expression): Unit {
  const unit = unitNamed(textOf(expression) ?? '');
  if (unit !== undefined) return unit;
  throw invalid(`The first argument must be one of these, in quotes: ${Object.keys(UNITS).join(', ')}.`);
}

/** Buckets count from `origin` on the wall clock, a timestamp literal, moved by the interval `offset`. */
function bucket(
  width: Interval,
  operand: Expression,
  origin: Expression,
  offset = scaledInterval(width, 0n),
): Expression | undefined {
  const value = asDated(operand);
  if (value === undefined) return undefined;
  // A date in milliseconds must stay a whole number of days.
  const start = value.type.kind === 'date' ? castTo(value, DATE) : value;
  return castTo(
    call('time_bucket', start.type, [scaledInterval(width, 1n), start, origin, offset]),
    value.type,
  );
}

const MONDAY = '2000-01-03';
const NEW_YEAR = '2000-01-01';

function midnight(date: string): Expression {
  return castTo(stringLiteral(date), TIMESTAMP);
}

function timeBucket(
  _: string,
  size: Expression,
  value: Expression,
  third?: Expression,
): Expression | undefined {
  const width = intervalOf(isUntyped(size) ? castTo(size, { kind: 'interval' }) : size);
  if (width === undefined) return undefined;
  const length = lengthOf({ ...width, months: 0 });
  if (width.months === 0 ? length <= 0n : width.months < 0 || length !== 0n) {
    throw invalid('A bucket must be wider than zero, and cannot mix months with days or time.');
  }
  const usual = midnight(width.months === 0 ? MONDAY : NEW_YEAR);
  if (third === undefined) return bucket(width, value, usual);
  const offset = intervalOf(third);
  if (offset?.months === 0) return bucket(width, value, usual, scaledInterval(offset, 1n));
  const zone = textOf(third);
  if (zone !== undefined && /^[a-z]/i.test(zone) && value.type.kind === 'timestamp' && value.type.zone) {
    const local = bucket(width, castTo(value, { ...value.type, zone: knownZone(zone) }), usual);
    return local && castTo(local, value.type);
  }
  const origin = argument(third, TIMESTAMP, (type) => isDated(type) && zoneOf(type) === undefined);
  return origin?.kind === 'literal' && origin.value !== null ? bucket(width, value, origin) : undefined;
}

function knownZone(zone: string): string {
  zoneRules(zone);
  return zone;
}

/** An instant becomes the wall clock of the zone, and a wall clock of the zone becomes an instant. */
function atTimeZone(_: string, name: Expression, operand: Expression): Expression | undefined {
  const [zone, value] = [textOf(name), asDated(operand)];
  if (zone === undefined || value === undefined) return undefined;
  const wallClock = { ...TIMESTAMP, unit: unitOf(value.type) };
  const instant = castTo(value, { ...wallClock, zone: knownZone(zone) });
  return zoneOf(value.type) === undefined ? instant : castTo(instant, wallClock);
}

function epochIn(unit: TimeUnit): Rule {
  return rule(1, 'a date or time', (_, operand) => {
    if (unit === 'ms' && operand.type.kind === 'integer') {
      return castTo(call('from_ticks', { ...TIMESTAMP, unit }, [castTo(operand, INT64)]), TIMESTAMP);
    }
    const value = asTemporal(operand);
    return value && call('to_ticks', INT64, [stringLiteral(unit), value]);
  });
}

function formatted(operand: Expression, format: Expression): Expression | undefined {
  const value = asDated(operand);
  return value && textOf(format) !== undefined ? call('strftime', STRING, [value, format]) : undefined;
}

const DATED = 'a date or timestamp';

export const TEMPORAL: Rules = {
  date_part: rule(2, 'a quoted part and a date or time that has it', (_, part, value) => {
    const text = textOf(part);
    return text === undefined ? undefined : datePart(text, value);
  }),
  ...shared(
    `${Object.keys(UNITS).join(' ')} dayofmonth dayofweek weekday isodow dayofyear weekofyear isoyear yearweek epoch`,
    rule(1, 'a date or time that has this part', datePart),
  ),
  date_trunc: rule(2, `a quoted unit and ${DATED}`, (_, name, value) => {
    const unit = unitArgument(name);
    return bucket(UNITS[unit], value, midnight(unit === 'week' ? MONDAY : NEW_YEAR));
  }),
  time_bucket: rule(
    [2, 3],
    `an interval, ${DATED}, and perhaps a constant origin, offset or zone`,
    timeBucket,
  ),
  date_diff: rule(3, 'a quoted unit and two dates or timestamps', (name, unit, ...ends) => {
    const [start, end] = unify(ends).map(asDated);
    return start && end && call(name, INT64, [stringLiteral(unitArgument(unit)), start, end]);
  }),
  timezone: rule(2, `a quoted zone and ${DATED}`, atTimeZone),
  date: rule(1, `${DATED}, or text`, (_, value) => castTo(value, DATE)),
  epoch_ms: epochIn('ms'),
  epoch_us: epochIn('us'),
  epoch_ns: epochIn('ns'),
  to_timestamp: rule(1, 'a number of seconds', (_, value) => {
    const seconds = argument(value, FLOAT64, isNumeric);
    const ticks = seconds && call('*', FLOAT64, [seconds, literal(FLOAT64, 1e6)]);
    return ticks && call('from_ticks', TIMESTAMPTZ, [castTo(ticks, INT64)]);
  }),
  strftime: rule(2, `${DATED} and a quoted format`, (_, a, b) =>
    isDated(b.type) ? formatted(b, a) : formatted(a, b),
  ),
  dayname: rule(1, DATED, (_, value) => formatted(value, stringLiteral('%A'))),
  monthname: rule(1, DATED, (_, value) => formatted(value, stringLiteral('%B'))),
};
