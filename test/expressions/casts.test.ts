import { expect, test } from 'vitest';
import { shortenFloat32 } from '../../src/core/floats.ts';
import { column, decimal, Random, TYPES } from '../support/index.ts';
import { cases, expectValues, randomTable, valuesOf } from './oracle.ts';

const NUMBERS = cases(
  'boolean ; tinyint ; uinteger ; bigint ; ubigint ; float ; double ; decimal(4,1) ; decimal(18,6) ; decimal(38,10) ; varchar',
);
const tryCasts = (types: string[]) => types.map((type) => `try_cast(a AS ${type})`);

test.each([
  'boolean',
  'int16',
  'int64',
  'uint64',
  'float32',
  'float64',
  'decimal32',
  'decimal64',
  'decimal128',
])('casts of %s', async (name) => {
  const table = randomTable({ a: TYPES[name] }, { edges: 0.3 });
  await expectValues(table, [...tryCasts(NUMBERS), 'a::tinyint', 'a::decimal(4,1)']);
});

test.each([
  decimal(18, 3, 64),
  decimal(22, 0),
  decimal(24, 4),
  decimal(38, 4),
  decimal(38, 20),
  decimal(38, 30),
])('a long %o becomes the same double as in DuckDB', (a) =>
  expectValues(randomTable({ a }, { range: 'full', edges: 0.2 }, 2000), ['a::double'], { tolerance: 0 }),
);

test('floats print their shortest digits', async () => {
  const values = [0.1, 1e-4, 9e-5, 123.456, -7, 1e9, 999_999_999.999_999, 1e15, 1e16, 1.5e300, 0.1 + 0.2];
  await expectValues({ a: column(TYPES.float64, values) }, ['a::varchar']);
});

test.each(['float32', 'float64'])('%s prints and reads back at every size', async (name) => {
  const random = new Random(7);
  const values = Array.from({ length: 20_000 }, (_, i) => {
    const value = (i % 7 ? random.fraction() - 0.5 : 1) * 2 ** random.between(-16, 56);
    const short = Number(value.toPrecision(random.between(1, 20)));
    return name === 'float32' ? Math.fround(short) : short;
  });
  const texts = values.map((value) => value.toPrecision(random.between(14, 19)));
  const table = { a: column(TYPES[name], values), s: column(TYPES.string, texts) };
  if (name === 'float64') return expectValues(table, ['a::varchar', 's::double'], { tolerance: 0 });
  // DuckDB prints more digits than it must for a float32 that lies halfway between two decimals.
  const printed = (await valuesOf(table, 'a::varchar')) as string[];
  expect(printed.map(Number)).toEqual(values.map(shortenFloat32));
});

test('a decimal of 256 bits converts where it fits', async () => {
  const table = { a: column(decimal(60, 2, 256), [-150n, -(10n ** 50n), 2n ** 128n]) };
  expect(await valuesOf(table, 'try_cast(a AS integer)')).toEqual([-2n, null, null]);
  expect(await valuesOf(table, 'a::double')).toEqual([-1.5, expect.closeTo(-1e48, -34), 2 ** 128 / 100]);
  expect(await valuesOf(table, 'a::varchar')).toEqual([
    '-1.50',
    `-${10n ** 48n}.00`,
    '3402823669209384634633746074317682114.56',
  ]);
  expect(await valuesOf(table, 'a < 0')).toEqual([true, true, false]);
});

test('text is read as numbers', async () => {
  const texts = `0|-0|7|-128|128|+5| 42 |007|1_000|0x1F|0b11|2.5|-2.5|.5|5.|.|-|1.2.3|1e3|1E-2|1e|999.95|0.0000005|abc||true|F|yes|nan|-inf|Infinity|\
123456789012345678|9223372036854775807|9223372036854775808|18446744073709551616|9007199254740993|0.1234567890123456789|1e400`;
  const table = { a: column(TYPES.string, [...texts.split('|'), null]) };
  await expectValues(table, [...tryCasts(NUMBERS), 'a::integer', 'a::double']);
});

test.each(['UTC', 'America/New_York'])('text is read as times, with DuckDB in %s', async (zone) => {
  const texts = `2024-02-29|2023-02-29|2024-13-01|2024-00-10|2024-1-5|2024/01/05| 2024-01-05|1969-12-31 23:59:59.5|2024-01-05T10:20:30|2024-01-05 10:20|\
2024-01-05 10:20:30.123456789|2024-01-05 10:20:30.|2024-01-05T10:20:30Z|2024-01-05 10:20:30.5+05:30|2024-01-05 24:00:00|2024-01-05 25:00:00|\
2024-03-10 02:30:00|2024-11-03 01:30:00|0001-01-01|9999-12-31 23:59:59|yesterday|`;
  const table = { a: column(TYPES.string, texts.split('|')) };
  const zoned = [
    `timezone('${zone}', try_cast(a AS timestamp))`,
    'try_cast(a AS timestamp)::timestamptz',
  ] as const;
  const plain = tryCasts(cases('timestamp ; timestamp_s ; timestamp_ms ; timestamptz'));
  await expectValues(
    table,
    zone === 'UTC'
      ? [...plain, 'a::timestamp', 'try_cast(left(a, 11) AS date)', 'try_cast(substr(a, 12) AS time)']
      : [zoned],
    { zone },
  );
});

test.each(['date32', 'date64', 'timestampS', 'timestampMs', 'timestampUs', 'timestampNs'])(
  'casts of %s',
  async (name) => {
    await expectValues(randomTable({ a: TYPES[name] }, { range: 'full', edges: 0.1 }), [
      // DuckDB rounds nanoseconds before it takes the date.
      [
        'a::date',
        name === 'timestampNs'
          ? 'make_timestamp_ns(epoch_ns(a) - (epoch_ns(a) % 1000 + 1000) % 1000)::date'
          : 'a::date',
      ],
      ...cases(
        'a::timestamp ; a::timestamp_ns ; a::timestamp::timestamp_s ; a::timestamp::time ; a::varchar ; a::varchar::timestamp_ns',
      ),
    ]);
  },
);

test('other types print and read back', async () => {
  const table = randomTable({
    b: TYPES.binary,
    t: TYPES.timeUs,
    d: TYPES.date32,
    s: TYPES.timestampUs,
    u: TYPES.timestampUs,
  });
  await expectValues(
    table,
    cases(
      'b::varchar ; b::varchar::blob ; t::varchar ; t::varchar::time ; (d - 730000)::varchar ; (s - u)::varchar',
    ),
  );
});

test('a uuid is compared with its text', async () => {
  const table = { a: column(TYPES.uuid, [new Uint8Array(16).fill(0xab), new Uint8Array(16)]) };
  expect(await valuesOf(table, "a = 'abababab-abab-abab-abab-abababababab'")).toEqual([true, false]);
});

test('a failed cast shows the text', async () => {
  await expect(valuesOf({ a: column(TYPES.string, ['12', 'n/a']) }, 'a::integer')).rejects.toThrow(
    /'n\/a'.*try_cast/,
  );
});
