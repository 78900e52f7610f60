import { describe, expect, test } from 'vitest';
import type { DataType } from '../../src/core/types.ts';
import { Random, randomColumn, rowsOf, TYPES, type Value } from '../support/index.ts';
import { over, RUNS, sequence, tableOfGroups } from './support.ts';

/** The rows, which must be the same however the input is split and merged. */
async function onEveryPath(type: DataType, groups: Value[][], aggregates: string) {
  const table = tableOfGroups(type, groups);
  const results = [];
  for (const run of RUNS) results.push(await rowsOf(table, `SELECT k, ${aggregates} GROUP BY k`, run));
  for (const rows of results) expect(rows).toEqual(results[0]);
  return results[0]!.map((row) => row.slice(1));
}

describe('approx_count_distinct', () => {
  const SIZES = [1, 2, 100, 255, 256, 257, 300, 511, 513, 2000, 8000, 12_000, 30_000];

  test.each<[string, DataType, (i: number) => Value]>([
    ['consecutive integers', TYPES.int32, (i) => i],
    ['whole floats', TYPES.float64, (i) => i * 2 ** 32],
    ['similar strings', TYPES.string, (i) => `customer-${i}`],
  ])('of %s is exact up to 256, and then within three standard errors', async (_, type, value) => {
    const groups = SIZES.map((size) => sequence(size + Math.min(size, 1000), (i) => value(i % size)));
    const rows = await onEveryPath(type, groups, 'approx_count_distinct(x)');
    for (const [i, size] of SIZES.entries()) {
      expect(Math.abs(Number(rows[i]![0]) / size - 1)).toBeLessThanOrEqual(size <= 256 ? 0 : 0.049);
    }
  });

  test('has no bias, and a standard error of at most 1.6%', async () => {
    const [groups, size] = [40, 10_000];
    const table = tableOfGroups(
      TYPES.int32,
      sequence(groups, (g) => sequence(size, (i) => g * size + i)),
    );
    const rows = await rowsOf(table, 'SELECT k, approx_count_distinct(x) GROUP BY k', { tiny: false });
    const errors = rows.map(([, estimate]) => Number(estimate) / size - 1);
    expect(Math.abs(errors.reduce((a, b) => a + b) / groups)).toBeLessThan(0.006);
    expect(Math.hypot(...errors) / Math.sqrt(groups)).toBeLessThan(0.0165);
  });
});

describe('approx_quantile', () => {
  const FRACTIONS = [0, 0.001, 0.25, 0.5, 0.99, 1];
  const calls = (name: string) => FRACTIONS.map((q) => `${name}(x, ${q})`).join();

  /** Pairs of an estimate and the exact quantile. */
  async function estimates(type: DataType, values: Value[]): Promise<[number, number][]> {
    const [row] = await onEveryPath(type, [values], `${calls('approx_quantile')}, ${calls('quantile_disc')}`);
    return FRACTIONS.map((_, i) => [Number(row![i]), Number(row![i + FRACTIONS.length])]);
  }

  test.each(['int16', 'uint32', 'float32', 'float64', 'decimal64', 'date64', 'timestampNs'] as const)(
    'is exact for up to 2,048 distinct values of %s',
    async (name) => {
      const { values } = randomColumn(new Random(1), TYPES[name], 6000, { cardinality: 2048, nulls: 0.1 });
      for (const [estimate, exact] of await estimates(TYPES[name], [...values])) expect(estimate).toBe(exact);
    },
  );

  test.each<[string, DataType, (u: number) => number, powersOfTwo: number]>([
    ['a narrow band', TYPES.float64, (u) => 1e9 + u, 1],
    ['a heavy tail', TYPES.float64, (u) => 2 ** (20 * u), 20],
    ['negative integers', TYPES.int32, (u) => -Math.round(2 ** (10 + 8 * u)), 8],
    ['mostly zeros', TYPES.float32, (u) => (u < 0.6 ? 0 : 1 + u), 2],
  ])('keeps to its relative error on %s', async (_, type, value, powersOfTwo) => {
    const random = new Random(2);
    for (const [estimate, exact] of await estimates(
      type,
      sequence(20_000, () => value(random.fraction())),
    )) {
      expect(Math.abs(estimate - exact)).toBeLessThanOrEqual((Math.abs(exact) * powersOfTwo) / 1024);
    }
  });

  test('of times is within a thousandth of their range', async () => {
    const random = new Random(3);
    const values = sequence(20_000, () => 1_700_000_000_000 + random.below(1_000_000));
    for (const [estimate, exact] of await estimates(TYPES.timestampMs, values)) {
      expect(Math.abs(estimate - exact)).toBeLessThan(1000);
    }
  });

  test('keeps infinities and NaN apart from the rest', async () => {
    const values = [
      ...sequence(6000, (i) => i),
      ...[-Infinity, Infinity, NaN].flatMap((x) => Array(1000).fill(x)),
    ];
    const sql = 'approx_quantile(x, 0.05), approx_quantile(x, 0.85), approx_quantile(x, 0.95)';
    expect(await over(TYPES.float64, values, sql, {})).toEqual([-Infinity, Infinity, NaN]);
  });
});
