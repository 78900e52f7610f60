import { describe, expect, test } from 'vitest';
import { CHUNK_BYTES } from '../../src/arrow/write/chunks.ts';
import type { Format } from '../../src/core/output.ts';
import type { DataType } from '../../src/core/types.ts';
import { randomColumn } from '../support/generate.ts';
import { Random } from '../support/random.ts';
import { column, decimal, type Table, TYPES, timestamp, type Value } from '../support/table.ts';
import { bytesOf, chunksOf, everyType, type Writing } from './results.ts';

const textOf = async (table: Table, format: Format, writing?: Writing) =>
  String(await bytesOf(table, format, writing));

async function cells(type: DataType, values: readonly Value[]) {
  return (await textOf({ x: column(type, values) }, 'csv')).split('\n').slice(1, -1);
}

const list = (item: DataType): DataType => ({ kind: 'list', item });

const SPELLINGS: [DataType, Value, json: string, csv?: string][] = [
  [TYPES.null, null, 'null', ''],
  [TYPES.int8, null, 'null', ''],
  [TYPES.boolean, true, 'true'],
  [TYPES.int64, -(2n ** 63n), '-9223372036854775808'],
  [TYPES.int64, 2n ** 53n + 1n, '9007199254740993'],
  [TYPES.uint64, 2n ** 64n - 1n, '18446744073709551615'],
  [decimal(38, 4), -5n, '-0.0005'],
  [decimal(38, 4), 10n ** 38n - 1n, '9999999999999999999999999999999999.9999'],
  [decimal(9, -2), 12n, '1200'],
  [decimal(9, -2), 0n, '0'],
  [TYPES.float64, 5, '5.0'],
  [TYPES.float64, -0, '-0.0'],
  [TYPES.float64, 1e20, '100000000000000000000.0'],
  [TYPES.float64, 1e21, '1e+21'],
  [TYPES.float64, 1e-7, '1e-7'],
  [TYPES.float64, Number.NaN, '"NaN"', 'NaN'],
  [TYPES.float64, Number.NEGATIVE_INFINITY, '"-Infinity"', '-Infinity'],
  [TYPES.float32, 0.1, '0.1'],
  [TYPES.float16, -1.5, '-1.5'],
  [TYPES.string, '', '""'],
  [TYPES.string, 'a"b,\n\0é🚀\\', '"a\\"b,\\n\\u0000é🚀\\\\"', '"a""b,\n\0é🚀\\"'],
  [TYPES.string, Uint8Array.of(0x61, 0xff), '"a\ufffd"', 'a\ufffd'],
  [TYPES.binary, Uint8Array.of(0xfb, 0), '"+wA="', '\\xfb00'],
  [TYPES.binary3, Uint8Array.of(1, 2, 3), '"AQID"', '\\x010203'],
  [TYPES.date32, -1n, '"1969-12-31"', '1969-12-31'],
  [TYPES.date64, -86_400_000n, '"1969-12-31"', '1969-12-31'],
  [TYPES.date32, 2n ** 31n - 1n, '"+5881580-07-11"', '"\'+5881580-07-11"'],
  [TYPES.timeS, 86_399n, '"23:59:59"', '23:59:59'],
  [TYPES.timeNs, 1n, '"00:00:00.000000001"', '00:00:00.000000001'],
  [
    TYPES.timestampNs,
    1_700_000_000_000_000_001n,
    '"2023-11-14T22:13:20.000000001"',
    '2023-11-14T22:13:20.000000001',
  ],
  [TYPES.timestampNs, -(2n ** 63n), '"1677-09-21T00:12:43.145224192"', '1677-09-21T00:12:43.145224192'],
  [timestamp('ms', 'Asia/Tokyo'), -1n, '"1969-12-31T23:59:59.999Z"', '1969-12-31T23:59:59.999Z'],
  [TYPES.durationMs, -1500n, '-1.500'],
  [list(TYPES.string), ['a', null], '["a",null]', '"[""a"",null]"'],
  [list(TYPES.int64), [], '[]'],
];

test.each(SPELLINGS)('%j %s is spelled %s', async (type, value, json, ...[csv = json]) => {
  const table = { x: column(type, [value]) };
  expect(await textOf(table, 'ndjson')).toBe(`{"x":${json}}\n`);
  expect(await textOf(table, 'csv')).toBe(`x\n${csv}\n`);
});

describe('random values read back exactly', () => {
  const random = new Random(3);
  const draw = (type: DataType) =>
    (['small', 'moderate', 'full'] as const).flatMap(
      (range) => randomColumn(random, type, 300, { range, edges: 0.1 }).values,
    );

  test.each(
    Object.entries(TYPES).filter(([, { kind }]) => ['integer', 'decimal', 'duration'].includes(kind)),
  )('%s', async (_, type) => {
    const values = draw(type);
    expect((await cells(type, values)).map((cell) => BigInt(cell.replace('.', '')))).toEqual(values);
  });

  test('float64, in its shortest form', async () => {
    const decimals = Array.from({ length: 3000 }, () => random.below(2 ** 30) / 10 ** random.below(12));
    const values = [...draw(TYPES.float64), ...decimals].filter((value) => value !== 0);
    expect((await cells(TYPES.float64, values)).map((cell) => cell.replace(/\.0$/, ''))).toEqual(
      values.map(String),
    );
  });

  test.each([TYPES.float16, TYPES.float32])('float$bits', async (type) => {
    const values = draw(type);
    expect((await cells(type, values)).map((cell) => Math.fround(Number(cell)))).toEqual(values);
  });

  test('timestamps, over the whole range of Date', async () => {
    const ticks = Array.from(
      { length: 5000 },
      (_, i) => (random.below(2 ** 30) - 2 ** 29) * (i % 2 ? 16_000_001 : 20_001),
    );
    const rows = JSON.parse(await textOf({ t: column(timestamp('ms', 'UTC'), ticks) }, 'json'));
    expect(rows).toEqual(ticks.map((ms) => ({ t: new Date(ms).toISOString() })));
  });

  test('strings', async () => {
    const values = [...draw(TYPES.string), '\x01"'.repeat(200_000)];
    expect(JSON.parse(await textOf({ s: column(TYPES.string, values) }, 'json'))).toEqual(
      values.map((s) => ({ s })),
    );
  });
});

test('a character split between two values is repaired in both', async () => {
  expect(await cells(TYPES.string, [Uint8Array.of(0xc3), Uint8Array.of(0xa9)])).toEqual(['\ufffd', '\ufffd']);
});

test('JSON and NDJSON hold the same rows, in bounded chunks', async () => {
  const table = everyType(600);
  const chunks = await chunksOf(table, 'ndjson');
  expect(chunks.length).toBeGreaterThan(1);
  expect(Math.max(...chunks.map(({ length }) => length))).toBeLessThan(CHUNK_BYTES + 4096);
  const rows = String(Buffer.concat(chunks))
    .trimEnd()
    .split('\n')
    .map((line) => JSON.parse(line));
  expect(rows).toHaveLength(600);
  expect(JSON.parse(await textOf(table, 'json'))).toEqual(rows);
});

test('no rows', async () => {
  const table = { x: column(TYPES.int8, []) };
  expect([await textOf(table, 'json'), await textOf(table, 'ndjson'), await textOf(table, 'csv')]).toEqual([
    '[]\n',
    '',
    'x\n',
  ]);
});

test('repeated names get suffixes in JSON that no other column has', async () => {
  const table = Object.fromEntries([1, 2, 3, 4].map((n) => [n, column(TYPES.int8, [n])]));
  const names = ['a', 'a', 'a_1', 'a'];
  expect(await textOf(table, 'ndjson', { names })).toBe('{"a":1,"a_2":2,"a_1":3,"a_3":4}\n');
  expect(await textOf(table, 'csv', { names })).toBe('a,a,a_1,a\n1,2,3,4\n');
});

test('CSV text and headers cannot become formulas, and numbers stay numbers', async () => {
  const formulas = ['=1+1', '+1', '-1', '@SUM(A1)', '\t=1', '\r=1', ' =1', "'=1", '＝1'];
  expect(await cells(TYPES.string, formulas)).toEqual(formulas.map((text) => `"'${text}"`));
  expect(await cells(TYPES.string, ["'tis", 'a=b', 'a;=1'])).toEqual(["'tis", 'a=b', '"a;=1"']);
  const table = { '-x': column(TYPES.int8, [-1]), s: column(TYPES.string, ['=1']) };
  expect(await textOf(table, 'csv')).toBe(`"'-x",s\n-1,"'=1"\n`);
  expect(await textOf(table, 'csv', { formulas: 'keep' })).toBe('-x,s\n-1,=1\n');
});
