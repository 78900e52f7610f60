import { SECOND } from '../../../sql/typing/clock.ts';
import { UNITS } from '../../../sql/typing/intervals.ts';
import type { DatePart } from '../../../sql/typing/temporal.ts';
import type { F64, I64 } from '../../../wasm/index.ts';
import type { SqlValue } from '../../values/value.ts';
import { floorModulo } from '../numbers/integers.ts';
import { civilDate, dayOfYear, daysSinceMonday, isoWeek } from './calendar.ts';
import type { Timeline } from './convert.ts';

export type WholePart = Exclude<DatePart, 'epoch'>;

/** Centuries and millennia count from 1 and from -1, and year 0 is 1 BC. */
function ordinal(year: I64, length: number): I64 {
  return year.gt(0).select(year.sub(1).div(length).add(1), year.div(length).sub(1));
}

const OF_DAYS: Partial<Record<WholePart, (days: I64) => I64>> = {
  millennium: (days) => ordinal(civilDate(days).year, 1000),
  century: (days) => ordinal(civilDate(days).year, 100),
  decade: (days) => civilDate(days).year.div(10),
  year: (days) => civilDate(days).year,
  quarter: (days) => civilDate(days).month.add(2).divU(3),
  month: (days) => civilDate(days).month,
  day: (days) => civilDate(days).day,
  doy: dayOfYear,
  dow: (days) => floorModulo(days.add(4), 7),
  isodow: (days) => daysSinceMonday(days).add(1),
  week: (days) => isoWeek(days).week,
  isoyear: (days) => isoWeek(days).year,
  yearweek: (days) => {
    const { year, week } = isoWeek(days);
    return year.mul(100).add(year.gt(0).select(week, week.neg()));
  },
};

/** A part of a reading of the wall clock. The parts of a second include the seconds. */
export function partOfClock(part: WholePart, wallClock: I64, timeline: Timeline): I64 {
  return (
    OF_DAYS[part]?.(timeline.days(wallClock)) ?? partOfDay(part, timeline.timeOfDay(wallClock), timeline.tick)
  );
}

function partOfDay(part: WholePart, ticks: I64, tick: bigint): I64 {
  const unit = UNITS[part as keyof typeof UNITS].nanoseconds;
  const count = unit >= tick ? ticks.div(unit / tick) : ticks.mul(tick / unit);
  return part === 'hour' ? count : count.rem(unit >= SECOND ? 60 : (60n * SECOND) / unit);
}

export function datePart(part: DatePart, { type, integer: ticks }: SqlValue, timeline: Timeline): I64 | F64 {
  const { tick, perDay } = timeline;
  if (part === 'epoch') {
    return tick >= SECOND ? ticks.toF64().mul(tick / SECOND) : ticks.toF64().div(SECOND / tick);
  }
  if (type.kind === 'time') return partOfDay(part, ticks, tick);
  if (type.kind === 'duration')
    return part === 'day' ? ticks.div(perDay) : partOfDay(part, ticks.rem(perDay), tick);
  return partOfClock(part, timeline.wallClock(ticks), timeline);
}
