import { SwissaggError } from '../../../core/errors.ts';
import type { Interval } from '../../../sql/plan.ts';
import { DAY, tickOf } from '../../../sql/typing/clock.ts';
import { lengthOf } from '../../../sql/typing/intervals.ts';
import { type I64, i64 } from '../../../wasm/index.ts';
import {
  checkedAdd,
  checkedScale,
  checkedSubtract,
  floorDivide,
  floorModulo,
  INT64_MAX,
} from '../numbers/integers.ts';
import { civilDate, monthNumber, monthStart } from './calendar.ts';
import type { Timeline } from './convert.ts';

export interface Buckets {
  readonly width: Interval;
  /** A reading of the wall clock in nanoseconds, at which a bucket starts. Months use only its month. */
  readonly origin: bigint;
  /** Nanoseconds by which every bucket is moved. */
  readonly offset: bigint;
}

/** The start of the bucket that holds `ticks`. Buckets are cut on the wall clock. */
export function bucketStart(ticks: I64, buckets: Buckets, timeline: Timeline): I64 {
  const wallClock = timeline.wallClock(ticks);
  const start = (buckets.width.months === 0 ? floorToLength : floorToMonths)(wallClock, buckets, timeline);
  // An hour that daylight saving repeats is two buckets, but a day whose first hour is repeated is one.
  if (lengthOf(buckets.width) >= DAY) return timeline.instant(start, 'earlier');
  return timeline.instantKeeping(start, wallClock.sub(ticks));
}

function floorToLength(ticks: I64, { width, origin, offset }: Buckets, timeline: Timeline): I64 {
  const length = lengthOf(width);
  const phase = (((origin + offset) % length) + length) % length;
  if (phase === 0n && timeline.tick % length === 0n) return ticks;
  // Where the edges of buckets fall between ticks, the work is done in a unit that counts both.
  const unit = [length, phase].reduce(greatestCommonDivisor, timeline.tick);
  const factor = timeline.tick / unit;
  const fine = factor === 1n ? ticks : timeline.check(checkedScale(ticks, factor));
  const excess = excessOver(fine, ticksIn(length, unit), phase / unit);
  const start = floorDivide(timeline.check(checkedSubtract(fine, excess)), factor);
  return timeline.perDay === 1n ? timeline.midnight(start) : start;
}

function floorToMonths(ticks: I64, { width, origin, offset }: Buckets, timeline: Timeline): I64 {
  const date = new Date(Number(origin / tickOf('ms')));
  const phase =
    (((date.getUTCFullYear() * 12 + date.getUTCMonth()) % width.months) + width.months) % width.months;
  const shift = i64(ticksIn(offset, timeline.tick));
  const moved = offset === 0n ? ticks : timeline.check(checkedSubtract(ticks, shift));
  const month = monthNumber(civilDate(timeline.days(moved)));
  const start = timeline.midnight(
    monthStart(month.sub(excessOver(month, BigInt(width.months), BigInt(phase)))),
  );
  return offset === 0n ? start : timeline.check(checkedAdd(start, shift));
}

/** How far the value is past the last number that leaves `phase` when divided by `step`. */
function excessOver(value: I64, step: bigint, phase: bigint): I64 {
  const rest = floorModulo(value, step).sub(phase);
  return phase === 0n ? rest : rest.add(rest.shr(63).and(step));
}

export function ticksIn(nanoseconds: bigint, tick: bigint): bigint {
  const ticks = nanoseconds / tick;
  if (ticks <= INT64_MAX && -ticks <= INT64_MAX) return ticks;
  throw new SwissaggError(
    'invalid_query',
    'The interval is too long for its timestamp. Cast to a coarser unit.',
  );
}

function greatestCommonDivisor(a: bigint, b: bigint): bigint {
  return b === 0n ? a : greatestCommonDivisor(b, a % b);
}
