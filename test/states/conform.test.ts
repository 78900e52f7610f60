import { tableFromArrays, tableFromJSON } from 'apache-arrow';
import { expect, test } from 'vitest';
import { typeName } from '../../src/core/types.ts';
import {
  column,
  decimal,
  decodeResult,
  encodeTable,
  LAYOUTS,
  Random,
  randomValue,
  sharedEngine,
  TYPES,
  timestamp,
} from '../support/index.ts';

const engine = await sharedEngine({ tiny: false });

/** What an aggregation of `type` holds after it was given `values` of another. */
async function conformed(type, from, values, layout?) {
  const live = engine.open('SELECT list(x)');
  await live.append(encodeTable({ x: column(type, []) }));
  await live.append(encodeTable({ x: column(from, values, layout) }, { garbage: true }));
  return decodeResult(await live.result()).rows[0][0];
}

const DAY = 86_400_000n;
const bytes = (...values) => Uint8Array.from(values);

// The wanted type, the given one, a value that converts and what to, and values that would lose something.
test.each(
  [
    [TYPES.int64, TYPES.float64, -(2 ** 63), -(2n ** 63n), [0.5, 2 ** 63, Number.NaN, Infinity]],
    [TYPES.int8, TYPES.int64, -128n, -128n, [128n]],
    [TYPES.uint64, TYPES.int8, 127n, 127n, [-1n]],
    [TYPES.int64, TYPES.uint64, 2n ** 63n - 1n, 2n ** 63n - 1n, [2n ** 63n]],
    [TYPES.float64, TYPES.int64, 2n ** 53n, 2 ** 53, [2n ** 53n + 1n, 2n ** 63n - 1n]],
    [TYPES.float32, TYPES.float64, Number.NaN, Number.NaN, [0.1, 1e300]],
    [TYPES.float64, TYPES.float16, -0.25, -0.25, []],
    [decimal(10, 2), TYPES.float64, 19.99, 1999n, [0.125, 1e9]],
    [decimal(10, 2), decimal(38, 4), 12300n, 123n, [12301n]],
    [TYPES.int32, TYPES.decimal256, 700000n, 7n, [700001n, 10n ** 70n]],
    [TYPES.decimal256, TYPES.int16, -7n, -700000n, []],
    [TYPES.timestampMs, TYPES.timestampNs, -2_000_000n, -2n, [1n]],
    [TYPES.timestampNs, TYPES.timestampS, 5n, 5_000_000_000n, [10n ** 10n]],
    [TYPES.timestampUtc, timestamp('s', 'Asia/Tokyo'), 1n, 1_000_000n, []],
    [TYPES.date32, TYPES.timestampMs, -3n * DAY, -3n, [DAY + 1n]],
    [TYPES.date64, TYPES.date32, 2n, 2n * DAY, []],
    [TYPES.timeS, TYPES.timeUs, 3_000_000n, 3n, [1n]],
    [TYPES.durationS, TYPES.durationMs, -4000n, -4n, [1500n]],
    [TYPES.binary3, TYPES.binary, bytes(1, 2, 3), bytes(1, 2, 3), [bytes(1, 2)]],
    [TYPES.binary, TYPES.binary3, bytes(1, 2, 3), bytes(1, 2, 3), []],
  ].map((row) => [typeName(row[0]), typeName(row[1]), ...row]),
)('%s takes %s where nothing is lost', async (_, __, type, from, given, expected, lossy) => {
  expect(await conformed(type, from, [given, null])).toEqual([expected, null]);
  for (const value of lossy) {
    await expect(conformed(type, from, [given, value])).rejects.toMatchObject({
      code: 'invalid_value',
      message: expect.stringContaining('column x'),
    });
  }
});

test.each([
  ['int32', 'string'],
  ['string', 'float64'],
  ['string', 'binary'],
  ['boolean', 'int8'],
  ['timestampUs', 'timestampUtc'],
  ['timestampUtc', 'date32'],
  ['durationS', 'int64'],
  ['float16', 'float32'],
])('%s takes only nulls of %s', async (wanted, given) => {
  const [type, from] = [TYPES[wanted], TYPES[given]];
  expect(await conformed(type, from, [null, null])).toEqual([null, null]);
  expect(await conformed(type, TYPES.null, [null])).toEqual([null]);
  await expect(conformed(type, from, [null, randomValue(new Random(1), from)])).rejects.toMatchObject({
    code: 'type_mismatch',
    message: `The column x has the type ${typeName(from)}, and must be ${typeName(type)}. Cast it first.`,
  });
});

test('keys are found by name, in any order, case and layout', async () => {
  const live = engine.open('SELECT $1 AS k, n, sum(v) AS total GROUP BY ALL');
  const v = column(TYPES.int32, [1, 2]);
  await live.append(
    encodeTable({ key: column(TYPES.string, ['a', null]), n: column(TYPES.int8, [5, 5]), v }),
  );
  for (const layout of LAYOUTS) {
    const [KEY, n] = [column(TYPES.string, ['a', null], layout), column(TYPES.float64, [5, 5], layout)];
    await live.append(encodeTable({ extra: v, v, n, KEY }));
  }
  await live.append(encodeTable({ v, n: column(TYPES.int8, [5, 5]), key: column(TYPES.null, [null, null]) }));
  expect((await live.resultToRows()).sort((a, b) => a.total - b.total)).toEqual([
    { k: 'a', n: 5, total: 6 },
    { k: null, n: 5, total: 15 },
  ]);
});

test('a field is found within its struct', async () => {
  const live = engine.open('SELECT sum(p.x) AS x');
  await live.append(tableFromJSON([{ p: { x: 1, y: 10 } }]));
  await live.append(tableFromJSON([{ q: 1, p: { y: 10, x: 2 } }]));
  await expect(live.append(tableFromJSON([{ p: 4 }]))).rejects.toThrow('lacks the column');
  expect(await live.resultToRows()).toEqual([{ x: 3 }]);
});

test('a missing column is never taken from its namesake in another case', async () => {
  const live = engine.open('SELECT sum(a), sum("A")');
  await live.append(tableFromArrays({ a: [1], A: [2] }));
  await expect(live.append(tableFromArrays({ a: [1] }))).rejects.toThrow('lacks the column A');
});

test('a lossy value is refused also in a row that is filtered out', async () => {
  const live = engine.open('SELECT sum(v) WHERE w > 0', { schema: { v: 'int', w: 'int' } });
  await expect(live.append(tableFromArrays({ v: [0.5], w: [0] }))).rejects.toThrow('column v');
});

test('a first append without a type for a column fixes nothing', async () => {
  const live = engine.open('SELECT max(v) AS v');
  await expect(live.append(encodeTable({ v: column(TYPES.null, [null]) }))).rejects.toThrow(
    'declare a schema',
  );
  await live.append(encodeTable({ v: column(TYPES.string, ['z']) }));
  expect(await live.resultToRows()).toEqual([{ v: 'z' }]);
});
