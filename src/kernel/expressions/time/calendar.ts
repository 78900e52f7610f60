import { type I64, i64 } from '../../../wasm/index.ts';
import { floorDivide, floorModulo } from '../numbers/integers.ts';

/** The calendar repeats every 400 years. */
const DAYS_PER_ERA = 146_097n;
const DAYS_PER_FOUR_YEARS = 1461;
/** Counting starts on a 1 March so many eras before year 0 that every date of every type comes after it. */
const ERAS_BACK = 2n ** 30n;
const FIRST_YEAR = -400n * ERAS_BACK;
const FIRST_DAY = -719_468n - DAYS_PER_ERA * ERAS_BACK;

export interface CivilDate {
  readonly year: I64;
  /** From 1. */
  readonly month: I64;
  /** From 1. */
  readonly day: I64;
}

/** Years that start in March have their leap day last, and months that follow a 153-day pattern. */
export function civilDate(days: I64): CivilDate {
  const quarterDays = days.sub(FIRST_DAY).shl(2).or(3);
  const century = quarterDays.divU(DAYS_PER_ERA);
  const inCentury = quarterDays.sub(century.mul(DAYS_PER_ERA)).or(3);
  const yearOfCentury = inCentury.divU(DAYS_PER_FOUR_YEARS);
  const dayOfYear = inCentury.sub(yearOfCentury.mul(DAYS_PER_FOUR_YEARS)).shrU(2);
  const afterMarch = dayOfYear.mul(5).add(2).divU(153);
  const isNextYear = afterMarch.geU(10).toI64U();
  return {
    year: century.mul(100).add(yearOfCentury).add(isNextYear).add(FIRST_YEAR),
    month: afterMarch.add(3).sub(isNextYear.mul(12)),
    day: dayOfYear.sub(daysBefore(afterMarch)).add(1),
  };
}

function daysBefore(monthsAfterMarch: I64): I64 {
  return monthsAfterMarch.mul(153).add(2).divU(5);
}

/** Months since January of year 0. */
export function monthNumber({ year, month }: Omit<CivilDate, 'day'>): I64 {
  return year.mul(12).add(month).sub(1);
}

/** The first day of the month with this `monthNumber`. */
export function monthStart(months: I64): I64 {
  const sinceMarch = months.sub(FIRST_YEAR * 12n + 2n);
  const year = sinceMarch.divU(12);
  const century = year.divU(100);
  const days = year.mul(DAYS_PER_FOUR_YEARS).shrU(2).sub(century).add(century.shrU(2));
  return days.add(daysBefore(sinceMarch.sub(year.mul(12)))).add(FIRST_DAY);
}

/** A day that the target month lacks becomes its last. */
export function addMonths(days: I64, count: number): I64 {
  const date = civilDate(days);
  const target = monthNumber(date).add(count);
  return monthStart(target)
    .add(date.day)
    .min(monthStart(target.add(1)))
    .sub(1);
}

/** From 1. */
export function dayOfYear(days: I64): I64 {
  return days.sub(monthStart(monthNumber({ year: civilDate(days).year, month: i64(1) }))).add(1);
}

/** Monday is 0. 1970 began on a Thursday. */
export function daysSinceMonday(days: I64): I64 {
  return floorModulo(days.add(3), 7);
}

/** An ISO week belongs to the year of its Thursday. */
export function isoWeek(days: I64): { year: I64; week: I64 } {
  const thursday = floorDivide(days.add(3), 7).mul(7);
  return { year: civilDate(thursday).year, week: dayOfYear(thursday).add(6).divU(7) };
}
