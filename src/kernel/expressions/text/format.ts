import { shortenFloat32 } from '../../../core/floats.ts';
import type { TypeOf } from '../../../core/types.ts';
import { SECOND, zoneOf } from '../../../sql/typing/clock.ts';
import { powerOfTen, WORD_PRECISION } from '../../../sql/typing/numbers.ts';
import { block, F64, I32, I64, i32, i64, when } from '../../../wasm/index.ts';
import { resource } from '../../runtime/constants.ts';
import { type Host, hostFunction } from '../../runtime/host.ts';
import { allocateScratch, returnScratch } from '../../runtime/region.ts';
import { anyOf, type Bytes, type SqlValue } from '../../values/value.ts';
import { digitsOfFloat } from '../numbers/digits.ts';
import { absolute } from '../numbers/integers.ts';
import { failUnless, overflow } from '../operation.ts';
import { civilDate } from '../time/calendar.ts';
import { Timeline } from '../time/convert.ts';
import { printOffset } from '../time/strftime.ts';
import { bytesVariable, checkLength, chooseBytes, EMPTY } from './build.ts';
import { Printer, wholePowerOfTen } from './printer.ts';

/** Room for any number or time. */
const LONGEST = 256;

/** The value as a cast to varchar spells it. */
export function formatValue(value: SqlValue): Bytes {
  const { type } = value;
  if (type.kind === 'float') return formatFloat(value.float, type);
  if (type.kind === 'decimal') return formatDecimal(value, type);
  if (type.kind === 'binary' || type.kind === 'fixedBinary') {
    const { address, length } = value.bytes;
    return onHost(checkLength(length.toI64U().mul(4)), (target) => hostBinary(target, address, length));
  }
  return printed((out) => {
    if (type.kind === 'boolean') out.oneOf(['false', 'true'], value.boolean);
    else if (type.kind !== 'integer') printTime(out, value);
    else if (type.signed) out.integer(value.integer);
    else out.digits(value.integer, 1);
  });
}

function printed(print: (out: Printer) => void): Bytes {
  const out = new Printer(LONGEST);
  print(out);
  return out.finish();
}

/** `write` fills the memory that it is given, and returns how much it has used. */
function onHost(capacity: I32, write: (target: I32) => I32): Bytes {
  const address = allocateScratch(capacity);
  const length = write(address);
  returnScratch(address.add(length));
  return { address, length };
}

function writeAscii({ lease }: Host, target: number, text: string): number {
  const { bytes } = lease.arena;
  for (let i = 0; i < text.length; i++) bytes[(target >>> 0) + i] = text.charCodeAt(i);
  return text.length;
}

const hostBinary = hostFunction('formatBinary', [I32, I32, I32], [I32], (host, target, address, length) => {
  const escaped = (byte: string): string =>
    `\\x${byte.charCodeAt(0).toString(16).toUpperCase().padStart(2, '0')}`;
  const text = host.lease.arena.slice(address >>> 0, length).toString('latin1');
  return writeAscii(host, target, text.replace(/[^ -~]|["'\\]/g, escaped));
});

const hostFloat = hostFunction('formatFloat', [I32, F64, I32], [I32], (host, target, value, bits) =>
  writeAscii(host, target, floatText(bits === 64 ? value : shortenFloat32(value))),
);

function floatText(value: number): string {
  if (!Number.isFinite(value)) return Number.isNaN(value) ? 'nan' : value < 0 ? '-inf' : 'inf';
  if (value === 0) return Object.is(value, 0) ? '0.0' : '-0.0';
  if (Math.abs(value) < 1e-4 || Math.abs(value) >= 1e16)
    return value.toExponential().replace(/(?<=e.)\d$/, '0$&');
  return Number.isInteger(value) ? `${value}.0` : String(value);
}

function formatFloat(value: F64, type: TypeOf<'float'>): Bytes {
  const bits = type.bits === 64 ? 64 : 32;
  const result = bytesVariable(EMPTY);
  block((done) => {
    block((unusual) => {
      const { digits, places } = digitsOfFloat(value.abs(), bits, unusual);
      const one = wholePowerOfTen(places.min(WORD_PRECISION));
      const print = (out: Printer): void => {
        out.minusIf(value.lt(0));
        out.digits(digits.divU(one), 1);
        when(
          digits.remU(one).isZero(),
          () => out.text('.0'),
          () => out.fraction(digits.remU(one), places),
        );
      };
      result.set(printed(print));
      done();
    });
    result.set(onHost(i32(LONGEST), (target) => hostFloat(target, value, bits)));
  });
  return result.get();
}

const hostDecimal = hostFunction(
  'formatDecimal',
  [I32, I32, I64, I64, I64, I64],
  [I32],
  (host, target, index, ...words) => {
    const { precision, scale } = host.resource(index, (type: TypeOf<'decimal'>) => type);
    const value = words.reduceRight((high, word) => (high << 64n) | BigInt.asUintN(64, word));
    const digits = String((value < 0n ? -value : value) * powerOfTen(Math.max(-scale, 0)));
    const padded = digits.padStart(scale + Number(precision > scale), '0');
    const text = scale > 0 ? `${padded.slice(0, -scale)}.${padded.slice(-scale)}` : digits;
    return writeAscii(host, target, value < 0n ? `-${text}` : text);
  },
);

function formatDecimal({ words }: SqlValue, type: TypeOf<'decimal'>): Bytes {
  const [low, sign] = [words[0]!, words.at(-1)!.shr(63)];
  const general = (): Bytes =>
    onHost(i32(LONGEST + Math.abs(type.scale)), (target) =>
      hostDecimal(target, resource(type), low, words[1] ?? sign, words[2] ?? sign, words[3] ?? sign),
    );
  if (type.scale < 0 || type.scale > WORD_PRECISION || type.scale >= type.precision) return general();
  const short = (out: Printer): void => {
    out.minusIf(low.lt(0));
    out.digits(absolute(low).divU(powerOfTen(type.scale)), 1);
    if (type.scale === 0) return;
    out.text('.');
    out.digits(absolute(low).remU(powerOfTen(type.scale)), type.scale);
  };
  const isLong = anyOf(words.slice(1).map((word) => word.ne(low.shr(63))));
  return isLong === undefined ? printed(short) : chooseBytes(isLong, general, () => printed(short));
}

function printTime(out: Printer, { type, integer: ticks }: SqlValue): void {
  const timeline = new Timeline(type, (condition) =>
    failUnless(undefined)(condition, overflow('a cast', type)),
  );
  const wallClock = timeline.wallClock(ticks);
  if (type.kind === 'duration') printDuration(out, ticks, timeline);
  else if (type.kind === 'time') printClock(out, ticks, timeline);
  else printDate(out, timeline.days(wallClock));
  if (type.kind !== 'timestamp') return;
  out.text(' ');
  printClock(out, timeline.timeOfDay(wallClock), timeline);
  if (zoneOf(type) !== undefined) printOffset(out, timeline.offset(ticks));
}

function printDate(out: Printer, days: I64): void {
  const { year, month, day } = civilDate(days);
  out.digits(year.gt(0).select(year, i64(1).sub(year)), 4);
  for (const part of [month, day]) {
    out.text('-');
    out.digits(part, 2);
  }
  when(year.le(0), () => out.text(' (BC)'));
}

function printClock(out: Printer, ticks: I64, { tick }: Timeline): void {
  const perSecond = SECOND / tick;
  const seconds = ticks.divU(perSecond);
  out.digits(seconds.divU(3600), 2);
  for (const part of [seconds.divU(60), seconds]) {
    out.text(':');
    out.digits(part.remU(60), 2);
  }
  if (perSecond === 1n) return;
  const fraction = ticks.remU(perSecond);
  when(fraction.ne(0), () => out.fraction(fraction, String(perSecond).length - 1));
}

/** `2 days 03:00:00`, like the difference of two timestamps. */
function printDuration(out: Printer, ticks: I64, timeline: Timeline): void {
  const [days, rest] = [ticks.div(timeline.perDay), ticks.rem(timeline.perDay)];
  when(days.ne(0), () => {
    out.integer(days);
    out.oneOf([' days', ' day'], absolute(days).eq(1));
    when(rest.ne(0), () => out.text(' '));
  });
  when(days.isZero().or(rest.ne(0)), () => {
    out.minusIf(rest.lt(0));
    printClock(out, absolute(rest), timeline);
  });
}
