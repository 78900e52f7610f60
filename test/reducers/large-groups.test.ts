import { expect, test } from 'vitest';
import { column, expectSameAsDuckDB, Random, rowsOf, TYPES } from '../support/index.ts';
import { over, sequence, tableOfGroups } from './support.ts';

const N = 50_001;

const PATTERNS: Record<string, (i: number) => number> = {
  ascending: (i) => i,
  descending: (i) => -i,
  constant: () => 5,
  'two values': (i) => i % 2,
  'organ pipe': (i) => Math.min(i, N - i),
  sawtooth: (i) => i % 1000,
};

test('quantiles and top lists are right on input that defeats simple pivots', async () => {
  const groups = Object.values(PATTERNS).map((pattern) => sequence(N, pattern));
  const sql = 'SELECT k, median(x), quantile_disc(x, 0), quantile_disc(x, 0.999), min(x, 600) GROUP BY k';
  const expected = groups.map((values, key) => {
    const sorted = [...Int32Array.from(values).sort()].map(BigInt);
    return [
      BigInt(key),
      Number(sorted[N >> 1]),
      sorted[0],
      sorted[Math.ceil(N * 0.999) - 1],
      sorted.slice(0, 600),
    ];
  });
  expect(await rowsOf(tableOfGroups(TYPES.int32, groups), sql, { tiny: false })).toEqual(expected);
});

test('distinct values come back in the order in which they first appeared', async () => {
  const values = sequence(120_000, (i) => BigInt((i * 7919) % 100_003));
  const [list] = await over(TYPES.int32, values, 'list(DISTINCT x)', { tiny: false, batchRows: 9000 });
  expect(list).toEqual([...new Set(values)]);
});

test('a few values that keep repeating are counted exactly, also when new ones follow', async () => {
  const random = new Random(5);
  const pool = sequence(300, () => random.bigint(-(2n ** 62n), 2n ** 62n));
  const values = sequence(60_000, (i) => pool[random.below(1 + Math.floor(i / 200))]!);
  const sql =
    'SELECT mode(x), count(DISTINCT x), bit_xor(DISTINCT x), mode(x % 7), last(DISTINCT x) FROM input';
  await expectSameAsDuckDB({ x: column(TYPES.int64, values) }, sql, {
    duckdbSql: sql.replace('last(DISTINCT x)', `${[...new Set(values)].at(-1)}::bigint`),
    tiny: false,
  });
});
