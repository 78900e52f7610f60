import type { TypeOf } from '../../core/types.ts';
import type { Expression, Interval, Literal } from '../plan.ts';
import { DAY, finerUnit, SECOND, unitFor } from './clock.ts';
import { literal } from './literals.ts';
import { powerOfTen } from './numbers.ts';
import { invalid } from './rule.ts';

/** Where a month has to have a length, it is this many days. */
const MONTH_DAYS = 30n;

function span(months: number, days: number, nanoseconds: bigint): Interval {
  return { months, days, nanoseconds };
}

export const UNITS = {
  millennium: span(12_000, 0, 0n),
  century: span(1200, 0, 0n),
  decade: span(120, 0, 0n),
  year: span(12, 0, 0n),
  quarter: span(3, 0, 0n),
  month: span(1, 0, 0n),
  week: span(0, 7, 0n),
  day: span(0, 1, 0n),
  hour: span(0, 0, 3600n * SECOND),
  minute: span(0, 0, 60n * SECOND),
  second: span(0, 0, SECOND),
  millisecond: span(0, 0, 1_000_000n),
  microsecond: span(0, 0, 1000n),
  nanosecond: span(0, 0, 1n),
} as const;

export type Unit = keyof typeof UNITS;

const SPELLINGS: Readonly<Record<Unit, string>> = {
  millennium: 'millennia mil mils',
  century: 'centuries cent c',
  decade: 'dec decs',
  year: 'y yr yrs',
  quarter: '',
  month: 'mon mons',
  week: 'w weekofyear',
  day: 'd dayofmonth',
  hour: 'h hr hrs',
  minute: 'm min mins',
  second: 's sec secs',
  millisecond: 'ms msec msecs',
  microsecond: 'us usec usecs',
  nanosecond: 'ns nsec nsecs',
};

export function unitNamed(text: string): Unit | undefined {
  const name = text.toLowerCase();
  return (Object.keys(UNITS) as Unit[]).find((unit) =>
    `${unit} ${unit}s ${SPELLINGS[unit]}`.trim().split(' ').includes(name),
  );
}

/** Reads amounts such as `15 MINUTE`, `1.5 hours`, `1 day 02:30:00` and `2 weeks ago`. */
export function intervalLiteral(text: string): Literal {
  const term = /\s*([+-]?)(\d{1,19})(?::(\d\d)(?::(\d\d))?)?(?:\.(\d{1,18}))?\s*([a-z]*)/iy;
  const body = text.trim().replace(/ ago$/i, '');
  let [months, days, nanoseconds] = [0n, 0n, 0n];
  do {
    const [, sign, whole, minutes, seconds = 0, fraction = '', name] = term.exec(body) ?? [];
    const unit = name === '' ? 'second' : minutes === undefined ? unitNamed(name ?? '') : undefined;
    if (unit === undefined) throw invalid(`'${text}' is not an interval. Write one like '15 minutes'.`);
    const count = minutes ? BigInt(whole!) * 3600n + BigInt(minutes) * 60n + BigInt(seconds) : whole;
    const amount = BigInt(`${sign}${count}${fraction}`);
    const one = powerOfTen(fraction.length);
    // A fraction of a month spills into days, and a fraction of a day into time.
    const inMonths = amount * BigInt(UNITS[unit].months);
    const inDays = amount * BigInt(UNITS[unit].days) + (inMonths % one) * MONTH_DAYS;
    months += inMonths / one;
    days += inDays / one;
    nanoseconds += (amount * UNITS[unit].nanoseconds + (inDays % one) * DAY) / one;
  } while (term.lastIndex < body.length);
  return scaledInterval(span(Number(months), Number(days), nanoseconds), body === text.trim() ? 1n : -1n);
}

export function scaledInterval(interval: Interval, factor: bigint, plus = span(0, 0, 0n)): Literal {
  const months = Number(BigInt(interval.months) * factor) + plus.months;
  const days = Number(BigInt(interval.days) * factor) + plus.days;
  const nanoseconds = interval.nanoseconds * factor + plus.nanoseconds;
  if (Math.max(Math.abs(months), Math.abs(days), Math.abs(Number(nanoseconds / DAY))) >= 2 ** 26) {
    throw invalid('The interval is too long. Keep it under 67 million months or days.');
  }
  return literal({ kind: 'interval' }, span(months, days, nanoseconds));
}

export function intervalOf(expression: Expression): Interval | undefined {
  const isInterval = expression.kind === 'literal' && expression.type.kind === 'interval';
  return isInterval ? ((expression.value as Interval | null) ?? undefined) : undefined;
}

export function lengthOf({ months, days, nanoseconds }: Interval): bigint {
  return (BigInt(months) * MONTH_DAYS + BigInt(days)) * DAY + nanoseconds;
}

/** The type that an interval has where it must be a value. */
export function durationFor(interval: Interval | undefined): TypeOf<'duration'> {
  return { kind: 'duration', unit: finerUnit('us', unitFor(interval?.nanoseconds ?? 0n)) };
}
