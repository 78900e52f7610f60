import type { TimeUnit } from '../../../core/types.ts';
import type { Interval, Literal } from '../../../sql/plan.ts';
import { DAY, tickOf, zoneOf } from '../../../sql/typing/clock.ts';
import { intervalOf, lengthOf, UNITS, type Unit } from '../../../sql/typing/intervals.ts';
import { textOf } from '../../../sql/typing/literals.ts';
import type { DatePart } from '../../../sql/typing/temporal.ts';
import { type I64, i64, type Value } from '../../../wasm/index.ts';
import type { SqlValue } from '../../values/value.ts';
import { checkedAdd, checkedScale, checkedSubtract, floorDivide, floorModulo } from '../numbers/integers.ts';
import { branchless, guarded, type Operation, type Operations, overflow, type Site } from '../operation.ts';
import { bucketStart, ticksIn } from './buckets.ts';
import { addMonths, civilDate, monthNumber } from './calendar.ts';
import { Timeline } from './convert.ts';
import { datePart } from './parts.ts';
import { strftime } from './strftime.ts';

/** An operation on the timeline of one of its arguments. */
function onTimeline(
  position: number,
  compute: (timeline: Timeline, site: Site, ...args: SqlValue[]) => Value | Value[],
): Operation {
  return (call, evaluate) => {
    const { type } = call.args[position]!;
    // The bits under a null would send a zone's rules looking far and wide.
    const operation = zoneOf(type) === undefined && call.type.kind !== 'string' ? branchless : guarded;
    return operation((site, ...args) => {
      const timeline = new Timeline(type, (condition) =>
        site.reject(condition, overflow(call.name, call.type)),
      );
      return compute(timeline, site, ...args);
    })(call, evaluate);
  };
}

/** Months and days are added on the wall clock, and the rest as elapsed time. */
function addInterval(ticks: I64, { months, days, nanoseconds }: Interval, timeline: Timeline): I64 {
  const add = (start: I64, length: bigint): I64 =>
    length === 0n ? start : timeline.check(checkedAdd(start, i64(ticksIn(length, timeline.tick))));
  let result = ticks;
  if (months !== 0) {
    const wallClock = timeline.wallClock(result);
    const date = timeline.days(wallClock);
    const distance = timeline.midnight(addMonths(date, months).sub(date));
    result = timeline.instant(timeline.check(checkedAdd(wallClock, distance)), 'later');
  }
  if (days !== 0) {
    const wallClock = timeline.wallClock(result);
    result = timeline.instantKeeping(add(wallClock, BigInt(days) * DAY), wallClock.sub(result));
  }
  return add(result, nanoseconds);
}

/** How many edges of the unit lie between two moments. Weeks are whole runs of seven days. */
function difference(unit: Unit, start: I64, end: I64, timeline: Timeline): I64 {
  const { months, days, nanoseconds } = UNITS[unit];
  const [from, to] = [start, end].map((ticks) => {
    if (nanoseconds > 0n)
      return nanoseconds > timeline.tick ? floorDivide(ticks, nanoseconds / timeline.tick) : ticks;
    const date = timeline.days(timeline.wallClock(ticks));
    return months === 0 ? date : floorDivide(monthNumber(civilDate(date)), months);
  });
  const count = timeline.check(checkedSubtract(to!, from!));
  if (nanoseconds === 0n) return count.div(Math.max(days, 1));
  return nanoseconds < timeline.tick
    ? timeline.check(checkedScale(count, timeline.tick / nanoseconds))
    : count;
}

export const TIME: Operations = {
  date_part: onTimeline(1, (timeline, { args }, _, value) =>
    datePart(textOf(args[0]) as DatePart, value, timeline),
  ),
  date_diff: onTimeline(1, (timeline, { args }, _, start, end) =>
    difference(textOf(args[0]) as Unit, start.integer, end.integer, timeline),
  ),
  time_bucket: onTimeline(1, (timeline, { args: [width, , origin, offset] }, value) => {
    const buckets = {
      width: intervalOf(width!)!,
      origin: ((origin as Literal).value as bigint) * tickOf('us'),
      offset: lengthOf(intervalOf(offset!)!),
    };
    return bucketStart(value.integer, buckets, timeline);
  }),
  add_interval: onTimeline(0, (timeline, { type, args }, { integer: ticks }) => {
    const interval = intervalOf(args[1]!)!;
    if (type.kind !== 'time') return addInterval(ticks, interval, timeline);
    return floorModulo(
      timeline.timeOfDay(ticks).add((interval.nanoseconds % DAY) / timeline.tick),
      timeline.perDay,
    );
  }),
  to_ticks: onTimeline(1, (timeline, { args }, _, value) =>
    timeline.inUnit(value.integer, tickOf(textOf(args[0]) as TimeUnit)),
  ),
  to_days: branchless(({ type, reject }, days) =>
    new Timeline(type, (condition) => reject(condition, overflow('an interval', type))).midnight(
      days.integer,
    ),
  ),
  from_ticks: branchless((_, value) => value.integer),
  strftime: onTimeline(0, (timeline, { args }, value) => {
    const { address, length } = strftime(value, textOf(args[1])!, timeline);
    return [address, length];
  }),
};
