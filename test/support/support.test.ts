import { tableFromIPC } from 'apache-arrow';
import { describe, expect, test } from 'vitest';
import { firstDifference } from './compare.ts';
import { decodeResult } from './decode.ts';
import { askDuckDB } from './duckdb.ts';
import { encodeTable } from './encode.ts';
import { randomColumn } from './generate.ts';
import { Random } from './random.ts';
import { column, decimal, TYPES, timestamp } from './table.ts';

const types = Object.entries({ ...TYPES, zonedMs: timestamp('ms', 'UTC'), zonedNs: timestamp('ns', 'UTC') });

test.each(types)('%s survives Arrow and DuckDB', async (_, type) => {
  const x = randomColumn(new Random(1), type, 300, { nulls: 0.2, edges: 0.3, range: 'full' });
  const decoded = decodeResult(encodeTable({ x }, { batchRows: [7, 0, 100], garbage: true }));

  expect(decoded).toEqual({ fields: [{ name: 'x', type }], rows: x.values.map((value) => [value]) });
  expect(firstDifference(decoded, await askDuckDB({ x }, 'FROM input'), { ordered: true })).toBeUndefined();
});

test.each(['large', 'view', 'dictionary'] as const)('apache-arrow reads the %s layout', (layout) => {
  const x = randomColumn(new Random(2), TYPES.string, 300, { nulls: 0.2, cardinality: 40, layout });
  const table = tableFromIPC(encodeTable({ x }, { batchRows: 70, garbage: true }));
  expect([...table.getChild('x')!]).toEqual(x.values);
});

describe('a comparison notices', () => {
  const { int64, float64, string, timestampS, timestampMs } = TYPES;
  test.each([
    ['another integer', column(int64, [2n ** 62n]), column(int64, [2n ** 62n + 1n])],
    ['a missing row', column(int64, [1]), column(int64, [1, 1])],
    ['an extra row', column(int64, [1, 1]), column(int64, [1])],
    ['null for zero', column(int64, [null]), column(int64, [0])],
    ['another float', column(float64, [1]), column(float64, [1.000001])],
    ['NaN for infinity', column(float64, [Number.NaN]), column(float64, [Infinity])],
    ['another type', column(float64, [1]), column(int64, [1])],
    ['another string', column(string, ['a']), column(string, ['a\0'])],
    ['a lost digit', column(decimal(9, 1), [12]), column(decimal(9, 2), [121])],
    ['a lost millisecond', column(timestampS, [1]), column(timestampMs, [1001])],
  ])('%s', (_, actual, expected) => {
    const [ours, theirs] = [actual, expected].map((x) => decodeResult(encodeTable({ x })));
    expect(firstDifference(ours!, theirs!)).toBeDefined();
  });
});
