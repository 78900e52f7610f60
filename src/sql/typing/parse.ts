import type { DataType, TypeOf } from '../../core/types.ts';
import type { Literal } from '../plan.ts';
import { DAY, SECOND, tickOf, zoneOf } from './clock.ts';
import { type ExactType, fits, floorDivide, scaleOf, shiftDigits } from './numbers.ts';
import { offsetOfWallClock, zoneRules } from './zones.ts';

/** The value that text stands for in a cast to `type`, or undefined if it stands for none. */
export function parseText(text: string, type: DataType): Literal['value'] | undefined {
  const trimmed = text.trim();
  switch (type.kind) {
    case 'string':
      return text;
    case 'boolean':
      return /^(?:t|true|y|yes|1)$/i.test(text) || (/^(?:f|false|n|no|0)$/i.test(text) ? false : undefined);
    case 'integer':
    case 'decimal':
      return parseExact(trimmed, type);
    case 'float':
      return parseFloating(trimmed, type);
    case 'date':
    case 'time':
    case 'timestamp': {
      const moment = parseMoment(
        type.kind === 'time' ? trimmed.replace(/^\d\d?:/, '1970-01-01 $&') : trimmed,
      );
      return moment && ticksOf(moment, type);
    }
    case 'binary':
      return parseBinary(text);
    case 'fixedBinary': {
      const hex = text.replace(/^\{|-|\}$/g, '');
      const isUuid = type.bytes === 16 && /^[\da-f]{32}$/i.test(hex);
      const bytes = isUuid ? new Uint8Array(Buffer.from(hex, 'hex')) : parseBinary(text);
      return bytes?.length === type.bytes ? bytes : undefined;
    }
    default:
      return undefined;
  }
}

const NUMBER = /^([+-]?)(?=\.?\d)(\d*)(?:\.(\d*))?(?:e([+-]?\d+))?$/i;
/** More digits than any exact type has, before or after the point. */
const MAX_DIGITS = 80;

function withoutSeparators(text: string): string {
  return text.replace(/(?<=\d)_(?=\d)/g, '');
}

function parseExact(text: string, type: ExactType): bigint | undefined {
  const hasRadix = type.kind === 'integer' && /^0(?:x[\da-f]{1,64}|b[01]{1,64})$/i.test(text);
  const match = NUMBER.exec(hasRadix ? String(BigInt(text)) : withoutSeparators(text));
  if (match === null) return undefined;
  const [, sign, whole, fraction = '', exponent = 0] = match;
  const digits = (whole + fraction).replace(/^0+/, '');
  const kept = digits.length - fraction.length + Number(exponent) + scaleOf(type);
  if (digits === '' || kept < 0) return 0n;
  if (kept > MAX_DIGITS) return undefined;
  const value = shiftDigits(BigInt(sign + digits.slice(0, kept + 1).padEnd(kept + 1, '0')), -1);
  return fits(value, type) ? value : undefined;
}

function parseFloating(text: string, type: TypeOf<'float'>): number | undefined {
  if (/^[+-]?nan$/i.test(text)) return NaN;
  if (/^[+-]?inf(?:inity)?$/i.test(text)) return text.startsWith('-') ? -Infinity : Infinity;
  const plain = withoutSeparators(text);
  if (!NUMBER.test(plain)) return undefined;
  return type.bits === 64 ? Number(plain) : Math.fround(Number(plain));
}

function parseBinary(text: string): Uint8Array | undefined {
  if (/[^\0-\x7f]|\\(?!x[\da-fA-F]{2})/.test(text)) return undefined;
  const bytes = text.replace(/\\x(..)/g, (_, hex) => String.fromCharCode(Number.parseInt(hex, 16)));
  return new Uint8Array(Buffer.from(bytes, 'latin1'));
}

/** A reading of a clock in nanoseconds since 1970, and the seconds that the clock is ahead of UTC, if known. */
export interface Moment {
  readonly wallClock: bigint;
  readonly offset?: number;
}

const MOMENT =
  /^(-?\d{1,6})([-/])(\d\d?)\2(\d\d?)(?:[T ] *(\d\d?):(\d\d?)(?::(\d\d?)(?:\.(\d*))?)? ?([+\-A-Za-z][\w/:+-]*)?)?$/;

export function parseMoment(text: string): Moment | undefined {
  const match = MOMENT.exec(text);
  if (match === null) return undefined;
  const [year, , month, day, hour, minute, second] = match.slice(1).map((part) => Number(part ?? 0));
  const date = new Date(0);
  date.setUTCFullYear(year!, month! - 1, day);
  const fraction = BigInt((match[8] ?? '').slice(0, 9).padEnd(9, '0'));
  const time = BigInt(hour! * 3600 + minute! * 60 + second!) * SECOND + fraction;
  if (date.getUTCMonth() !== month! - 1 || minute! > 59 || second! > 59 || time > DAY) return undefined;
  const wallClock = BigInt(date.getTime()) * tickOf('ms') + time;
  try {
    return { wallClock, offset: match[9] === undefined ? undefined : offsetIn(match[9], wallClock) };
  } catch {
    return undefined;
  }
}

function offsetIn(zone: string, wallClock: bigint): number {
  return offsetOfWallClock(zoneRules(zone), Number(floorDivide(wallClock, SECOND)));
}

/** The moment as a value of a date, time or timestamp type, if that has room for it. */
export function ticksOf(
  { wallClock, offset }: Moment,
  type: TypeOf<'date' | 'time' | 'timestamp'>,
): bigint | undefined {
  const tick = tickOf(type.unit);
  if (type.kind === 'date') return floorDivide(wallClock, DAY) * (DAY / tick);
  // 24:00 is the end of the day, not its start.
  if (type.kind === 'time' && wallClock === DAY) return DAY / tick;
  if (type.kind === 'time') return (wallClock - floorDivide(wallClock, DAY) * DAY) / tick;
  const zone = zoneOf(type);
  const ahead = zone === undefined ? 0 : (offset ?? offsetIn(zone, wallClock));
  const instant = wallClock - BigInt(ahead) * SECOND;
  // Digits past the microseconds are cut off, and coarser units round.
  const micros = floorDivide(instant, tickOf('us'));
  const ticks = type.unit === 'ns' ? instant : shiftDigits(micros, { s: -6, ms: -3, us: 0 }[type.unit]);
  return BigInt.asIntN(64, ticks) === ticks ? ticks : undefined;
}
