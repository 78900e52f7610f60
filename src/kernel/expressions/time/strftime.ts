import { SwissaggError } from '../../../core/errors.ts';
import { zoneOf } from '../../../sql/typing/clock.ts';
import { powerOfTen } from '../../../sql/typing/numbers.ts';
import { type I64, i64, when } from '../../../wasm/index.ts';
import type { Bytes, SqlValue } from '../../values/value.ts';
import { absolute } from '../numbers/integers.ts';
import { Printer } from '../text/printer.ts';
import type { Timeline } from './convert.ts';
import { partOfClock, type WholePart } from './parts.ts';

const DAYS = 'Sunday Monday Tuesday Wednesday Thursday Friday Saturday'.split(' ');
const MONTHS = 'January February March April May June July August September October November December'.split(
  ' ',
);

interface Reading {
  part(name: WholePart): I64;
  /** Seconds east of UTC. */
  offset(): I64;
}

type Specifier = (out: Printer, reading: Reading, isPadded: boolean) => void;

function number(width: number, value: (reading: Reading) => I64): Specifier {
  return (out, reading, isPadded) => out.digits(value(reading), isPadded ? width : 1);
}

function field(width: number, name: WholePart): Specifier {
  return number(width, ({ part }) => part(name));
}

function fraction(width: number): Specifier {
  return number(width, ({ part }) =>
    part('nanosecond')
      .remU(1e9)
      .divU(powerOfTen(9 - width)),
  );
}

function year(name: WholePart): Specifier {
  return (out, { part }) =>
    when(
      part(name).lt(0),
      () => out.integer(part(name)),
      () => out.digits(part(name), 4),
    );
}

function named(names: readonly string[], index: (reading: Reading) => I64, length?: number): Specifier {
  return (out, reading) =>
    out.oneOf(
      names.map((name) => name.slice(0, length)),
      index(reading).toI32(),
    );
}

const weekday = ({ part }: Reading): I64 => part('dow');
const month = ({ part }: Reading): I64 => part('month').sub(1);

function weekFrom(firstDay: (reading: Reading) => I64): Specifier {
  return number(2, (reading) => reading.part('doy').add(6).sub(firstDay(reading)).divU(7));
}

const SPECIFIERS: Readonly<Record<string, Specifier>> = {
  Y: year('year'),
  G: year('isoyear'),
  y: number(2, ({ part }) => absolute(part('year')).remU(100)),
  m: field(2, 'month'),
  d: field(2, 'day'),
  j: field(3, 'doy'),
  V: field(2, 'week'),
  U: weekFrom(weekday),
  W: weekFrom(({ part }) => part('isodow').sub(1)),
  w: field(1, 'dow'),
  u: field(1, 'isodow'),
  H: field(2, 'hour'),
  I: number(2, ({ part }) => part('hour').add(11).remU(12).add(1)),
  M: field(2, 'minute'),
  S: field(2, 'second'),
  g: fraction(3),
  f: fraction(6),
  n: fraction(9),
  A: named(DAYS, weekday),
  a: named(DAYS, weekday, 3),
  B: named(MONTHS, month),
  b: named(MONTHS, month, 3),
  p: named(['AM', 'PM'], ({ part }) => part('hour').divU(12)),
  z: (out, { offset }) => printOffset(out, offset()),
  '%': (out) => out.text('%'),
};

const SHORTHANDS: Readonly<Record<string, string>> = {
  c: '%Y-%m-%d %H:%M:%S',
  x: '%Y-%m-%d',
  X: '%H:%M:%S',
  T: '%H:%M:%S',
  h: '%b',
};

/** No specifier, of two characters, prints more than twice this many bytes. */
const BYTES_PER_CHARACTER = 16;
const LONGEST_FORMAT = 256;

export function strftime(value: SqlValue, format: string, timeline: Timeline): Bytes {
  if (format.length > LONGEST_FORMAT) {
    throw new SwissaggError('limit_exceeded', `A format of strftime can have ${LONGEST_FORMAT} characters.`);
  }
  const wallClock = timeline.wallClock(value.integer);
  const reading: Reading = {
    part: (name) => partOfClock(name, wallClock, timeline),
    offset: () => (zoneOf(value.type) === undefined ? i64(0) : timeline.offset(value.integer)),
  };
  const out = new Printer(format.length * BYTES_PER_CHARACTER);
  const expanded = format.replace(/%(.)/g, (all, letter) => SHORTHANDS[letter] ?? all);
  for (const [piece, dash, letter] of expanded.matchAll(/%(-?)(.?)|[^%]+/gs)) {
    if (letter === undefined) out.text(piece);
    else if (letter in SPECIFIERS) SPECIFIERS[letter]!(out, reading, dash === '');
    else {
      const known = Object.keys({ ...SPECIFIERS, ...SHORTHANDS }).map((each) => `%${each}`);
      throw new SwissaggError('invalid_query', `strftime has no ${piece}. It has ${known.join(' ')}.`);
    }
  }
  return out.finish();
}

/** `+01` or `-03:30`. */
export function printOffset(out: Printer, seconds: I64): void {
  out.oneOf(['+', '-'], seconds.lt(0));
  const minutes = absolute(seconds).divU(60);
  out.digits(minutes.divU(60), 2);
  when(minutes.remU(60).ne(0), () => {
    out.text(':');
    out.digits(minutes.remU(60), 2);
  });
}
