import type { ChunkBuffer } from '../arrow/write/chunks.ts';
import type { TimeUnit } from '../core/types.ts';
import { writeAscii, writeByte, writeDigits } from './numbers.ts';

export const FRACTION_DIGITS: Readonly<Record<TimeUnit, number>> = { s: 0, ms: 3, us: 6, ns: 9 };
const TICKS_PER_SECOND: Readonly<Record<TimeUnit, number>> = { s: 1, ms: 1e3, us: 1e6, ns: 1e9 };

const DASH = 0x2d;
const POINT = 0x2e;
const COLON = 0x3a;
const LETTER_T = 0x54;

const SECONDS_PER_DAY = 86_400;
/** The calendar repeats every 400 years. */
const DAYS_PER_ERA = 146_097;
const DAYS_FROM_MARCH_0000_TO_1970 = 719_468;

/** ISO 8601. Years are counted from March, which puts the leap day last. */
export function writeDate(out: ChunkBuffer, daysSince1970: number): void {
  const days = daysSince1970 + DAYS_FROM_MARCH_0000_TO_1970;
  const era = Math.floor(days / DAYS_PER_ERA);
  const dayOfEra = (days - era * DAYS_PER_ERA) | 0;
  const century = ((4 * dayOfEra + 3) / DAYS_PER_ERA) | 0;
  const dayOfCentury = dayOfEra - 36_524 * century;
  const yearOfCentury = ((4 * dayOfCentury + 3) / 1461) | 0;
  const dayOfYear = dayOfCentury - ((1461 * yearOfCentury) >> 2);
  const monthsAfterMarch = ((5 * dayOfYear + 2) / 153) | 0;
  const year = 400 * era + 100 * century + yearOfCentury + (monthsAfterMarch >= 10 ? 1 : 0);

  if (year >= 0 && year <= 9999) writeDigits(out, year, 4);
  else writeAscii(out, (year < 0 ? '-' : '+') + String(Math.abs(year)).padStart(6, '0'));
  writeByte(out, DASH);
  writeDigits(out, ((monthsAfterMarch + 2) % 12) + 1, 2);
  writeByte(out, DASH);
  writeDigits(out, dayOfYear - (((153 * monthsAfterMarch + 2) / 5) | 0) + 1, 2);
}

/** `ticks` since midnight. A value outside the day, which Arrow forbids, shows as it is. */
export function writeTime(out: ChunkBuffer, ticks: number, unit: TimeUnit): void {
  if (ticks < 0) writeByte(out, DASH);
  const perSecond = TICKS_PER_SECOND[unit];
  const seconds = Math.floor(Math.abs(ticks) / perSecond);
  const minutes = Math.floor(seconds / 60);
  const hours = Math.floor(minutes / 60);
  writeDigits(out, hours, hours < 100 ? 2 : String(hours).length);
  writeByte(out, COLON);
  writeDigits(out, minutes - 60 * hours, 2);
  writeByte(out, COLON);
  writeDigits(out, seconds - 60 * minutes, 2);
  if (unit === 's') return;
  writeByte(out, POINT);
  writeDigits(out, Math.abs(ticks) - seconds * perSecond, FRACTION_DIGITS[unit]);
}

export function writeTimestamp(out: ChunkBuffer, ticks: number | bigint, unit: TimeUnit): void {
  const [days, sinceMidnight] = splitDays(ticks, unit);
  writeDate(out, days);
  writeByte(out, LETTER_T);
  writeTime(out, sinceMidnight, unit);
}

/** Whole days since 1970, rounded down, and the ticks left over. Both are safe integers. */
export function splitDays(ticks: number | bigint, unit: TimeUnit): [days: number, ticks: number] {
  const perDay = SECONDS_PER_DAY * TICKS_PER_SECOND[unit];
  const rest = typeof ticks === 'number' ? ticks % perDay : Number(ticks % BigInt(perDay));
  const days = typeof ticks === 'number' ? (ticks - rest) / perDay : Number(ticks / BigInt(perDay));
  return rest < 0 ? [days - 1, rest + perDay] : [days, rest];
}
