import type { DataType } from '../../../core/types.ts';
import { DAY, SECOND, type TemporalType, tickOf, zoneOf } from '../../../sql/typing/clock.ts';
import { fixedOffset } from '../../../sql/typing/zones.ts';
import { choose, type I32, I64, i64 } from '../../../wasm/index.ts';
import type { SqlValue } from '../../values/value.ts';
import {
  type Checked,
  checkedAdd,
  checkedScale,
  checkedSubtract,
  divideRounding,
  floorDivide,
  floorModulo,
  isOutside,
} from '../numbers/integers.ts';
import { offsetAt, offsetOfWallClock } from './zones.ts';

export type Overflows = (condition: I32) => void;

/** The ticks of one temporal type: how they split into days, and how they read on its zone's wall clock. */
export class Timeline {
  /** Nanoseconds. */
  readonly tick: bigint;
  readonly perDay: bigint;
  /** Absent if the wall clock is UTC. */
  readonly zone: string | undefined;
  private readonly overflows: Overflows;

  constructor(type: DataType, overflows: Overflows) {
    const zone = zoneOf(type);
    this.tick = tickOf((type as TemporalType).unit);
    this.perDay = DAY / this.tick;
    this.zone = zone === undefined || fixedOffset(zone) === 0 ? undefined : zone;
    this.overflows = overflows;
  }

  check([result, overflows]: Checked<I64>): I64 {
    this.overflows(overflows);
    return result;
  }

  days(ticks: I64): I64 {
    return floorDivide(ticks, this.perDay);
  }

  timeOfDay(ticks: I64): I64 {
    return floorModulo(ticks, this.perDay);
  }

  midnight(days: I64): I64 {
    return this.check(this.perDay === 1n ? asDate(days) : checkedScale(days, this.perDay));
  }

  /** The ticks in another unit, given in nanoseconds. Halves round away from zero. */
  inUnit(ticks: I64, tick: bigint): I64 {
    if (tick > this.tick) return divideRounding(ticks, tick / this.tick, 'round');
    return tick === this.tick ? ticks : this.check(checkedScale(ticks, this.tick / tick));
  }

  /** Seconds east of UTC. */
  offset(instant: I64): I64 {
    return this.zone === undefined ? i64(0) : offsetAt(this.zone, this.seconds(instant));
  }

  wallClock(instant: I64): I64 {
    if (this.zone === undefined) return instant;
    return this.check(checkedAdd(instant, this.offset(instant).mul(SECOND / this.tick)));
  }

  instant(wallClock: I64, preferred: 'earlier' | 'later'): I64 {
    if (this.zone === undefined) return wallClock;
    const offset = offsetOfWallClock(this.zone, this.seconds(wallClock), preferred);
    return this.check(checkedSubtract(wallClock, offset.mul(SECOND / this.tick)));
  }

  /** Like `instant`, but of a time that is repeated it takes the one that is `ahead` ticks ahead of UTC. */
  instantKeeping(wallClock: I64, ahead: I64): I64 {
    if (this.zone === undefined) return wallClock;
    const candidate = this.check(checkedSubtract(wallClock, ahead));
    const isValid = this.wallClock(candidate).eq(wallClock);
    return choose(
      I64,
      isValid,
      () => candidate,
      () => this.instant(wallClock, 'earlier'),
    );
  }

  private seconds(ticks: I64): I64 {
    return floorDivide(ticks, SECOND / this.tick);
  }
}

/** A date in days has 32 bits. */
export function asDate(days: I64): Checked<I64> {
  return [days, isOutside(days, -(2n ** 31n), 2n ** 31n - 1n)];
}

/** Casts among dates, times, timestamps and durations. */
export function convertTime(value: SqlValue, to: TemporalType, overflows: Overflows): I64 {
  const [source, target] = [new Timeline(value.type, overflows), new Timeline(to, overflows)];
  const [isInstant, toInstant] = [zoneOf(value.type) !== undefined, zoneOf(to) !== undefined];
  if (isInstant && toInstant) return source.inUnit(value.integer, target.tick);
  const wallClock = source.wallClock(value.integer);
  if (to.kind === 'date') return target.midnight(source.days(wallClock));
  const isCut = to.kind === 'time' && value.type.kind === 'timestamp';
  return target.instant(source.inUnit(isCut ? source.timeOfDay(wallClock) : wallClock, target.tick), 'later');
}
