import { describe, expect, test } from 'vitest';
import type { DataType } from '../../src/core/types.ts';
import { column, decimal, rowsOf, TYPES, type Value } from '../support/index.ts';
import { over, RUNS, sequence } from './support.ts';

const { boolean, float64, int8, int16, int64, uint64, string, timestampNs, timestampUs } = TYPES;
const WIDE = decimal(38, 0);
const near = (value: number) => expect.closeTo(value, 8);
const E37 = 10n ** 37n;
const MOST = 2n ** 63n - 1n;

type Case = [aggregates: string, type: DataType, values: Value[], expected: Value[]];

const CASES: Case[] = [
  ['sum(x), count(x), count(*), avg(x), list(x)', int64, [null, null], [null, 0n, 2n, null, [null, null]]],
  [
    'count_if(x), bool_and(x), approx_count_distinct(x), count(DISTINCT x)',
    boolean,
    [null],
    [0n, null, 0n, 0n],
  ],
  ['first(x), list(x), max(x, 2), median(x), mode(x)', int64, [], [null, null, null, null, null]],
  ['count_if(x), bool_and(x), bool_or(x), sum(x)', boolean, [true, null, false, true], [2n, false, true, 2n]],
  ['bit_and(x), bit_or(x), bit_xor(x), product(x)', int8, [-1, 6, 12], [4n, -1n, -11n, -72]],

  ['avg(x)', int64, [2n ** 62n, 2n ** 62n, 2n ** 62n], [2 ** 62]],
  ['sum(x)', int64, [MOST, MOST, MOST, -MOST, -MOST, -1], [MOST - 1n]],
  ['sum(x)', int64, [-MOST, -MOST, MOST, -1], [-MOST - 1n]],
  ['sum(x), avg(x)', uint64, [2n ** 63n, MOST], [2n ** 64n - 1n, 2 ** 63]],
  ['avg(x)', WIDE, [9n * E37, 9n * E37, 9n * E37, 9n * E37], [9e37]],
  ['sum(x)', WIDE, [9n * E37, 9n * E37, 9n * E37, -9n * E37, -9n * E37, -1], [9n * E37 - 1n]],
  ['sum(x)', decimal(76, 0, 256), [E37 * E37, -5, -E37 * E37], [-5n]],
  ['sum(x)', float64, [2, Infinity, 3], [Infinity]],
  ['sum(x)', float64, [Infinity, -Infinity], [NaN]],
  ['avg(x), median(x)', timestampNs, [MOST - 4n, MOST], [MOST - 2n, MOST - 2n]],
  ['avg(x), median(x)', timestampUs, [1, 4], [2n, 3n]],
  ['avg(x), median(x)', timestampUs, [-1, -4], [-2n, -3n]],

  ['min(x), max(x), max(x, 2), min(x, 5)', float64, [3, NaN, -2], [-2, NaN, [NaN, 3], [-2, 3, NaN]]],
  ['min(x), max(x)', float64, [NaN, -2, 3], [-2, NaN]],
  ['min(x), max(x)', float64, [NaN], [NaN, NaN]],
  ['max(x)', float64, [-Infinity], [-Infinity]],
  ['min(x), max(x)', int16, [32767], [32767n, 32767n]],
  ['min(x), max(x), median(x)', uint64, [2n ** 64n - 1n, 0, 1], [0n, 2n ** 64n - 1n, 1]],
  ['max(x), max(x, 1)', string, ['\uFFFC', '🚀'], ['🚀', ['🚀']]],

  ['var_samp(x)', float64, [4e9 + 1, 4e9 + 2, 4e9 + 3], [1]],
  ['var_samp(x), var_pop(x), ci_gauss(x, 0.95), covar_samp(x, x)', float64, [5], [null, 0, null, null]],
  ['var_samp(x), covar_pop(x, x)', float64, [3e200, null, 3e200], [0, 0]],
  ['var_pop(x), skewness(x), kurtosis(x), corr(x, x)', float64, [1, Infinity, 2, 3], [NaN, NaN, NaN, NaN]],
  ['var_pop(x), regr_r2(x, x), regr_intercept(x, x)', float64, [-Infinity], [NaN, NaN, NaN]],
  ['skewness(x), kurtosis(x), corr(x, x), regr_r2(x, x)', int8, [1, 1, 1, 1], [null, null, NaN, null]],
  ['stddev(x), ci_gauss(x, 0.95)', int8, [2, 4, 4, 4, 5, 5, 7, 9], [near(2.138089935), near(2.963187018)]],
  // The standard error of these is 1, so each width is twice a point from a table of the normal distribution.
  [
    'ci_gauss(x, 0.5), ci_gauss(x, 0.99), ci_gauss(x, 0.999999)',
    int8,
    [0, 2],
    [near(2 * 0.674489750196), near(2 * 2.575829303549), near(2 * 4.891638475699)],
  ],

  ['first(x), last(x)', int64, [8, 3, 5], [8n, 5n]],
  ['first(x), last(x), any_value(x)', string, [null, 'a', 'b', null], [null, null, 'a']],
  [
    "string_agg(x), string_agg(x, ''), string_agg(x, ' – ')",
    string,
    ['', 'a', null, 'b'],
    [',a,b', 'ab', ' – a – b'],
  ],
  [
    'list(DISTINCT x), string_agg(DISTINCT x)',
    string,
    ['b', null, '', 'b', 'a', null],
    [['b', null, '', 'a'], 'b,,a'],
  ],
  [
    'first(x ORDER BY x % 2), last(x ORDER BY x % 2), last(x ORDER BY x % 2 NULLS FIRST), list(x ORDER BY x % 2 DESC)',
    int64,
    [3, 8, null, 5, 2],
    [8n, null, 5n, [3n, 5n, 8n, 2n, null]],
  ],
  [
    "string_agg(DISTINCT x, '<' ORDER BY x), list(DISTINCT x ORDER BY x DESC NULLS FIRST)",
    int64,
    [10, 9, null, 10],
    ['9<10', [null, 10n, 9n]],
  ],
  ['avg(x)', TYPES.durationUs, [86_400_000_000n, 0, 0, 0, 0, 0, 0], [12_342_857_143n]],
  ['mode(x)', int64, [3, 1, 2, 2, 1], [1n]],
  ['count(DISTINCT x), mode(x), approx_count_distinct(x)', float64, [1, -0, NaN, 0, NaN], [3n, 0, 3n]],

  [
    'median(x), quantile_disc(x, 0.51), quantile_disc(x, -0.25)',
    string,
    ['d', 'b', 'a', 'c'],
    ['b', 'c', 'd'],
  ],
  [
    'quantile_cont(x, 0), quantile_cont(x, 0.25), median(x)',
    float64,
    [Infinity, 1, -Infinity],
    [-Infinity, -Infinity, 1],
  ],
  ['median(x)', float64, [-Number.MAX_VALUE, Number.MAX_VALUE], [0]],
  ['median(x), quantile_cont(x, 1)', float64, [NaN, 1, 2], [2, NaN]],
  ['quantile_disc(x, 0.55), quantile_disc(x, 0.07)', int8, sequence(100, (i) => 99 - i), [54n, 6n]],
];

describe('expected answers', () => {
  test.each(CASES)('%s (case %#)', async (aggregates, type, values, expected) => {
    expect(await over(type, values, aggregates)).toEqual(expected);
  });

  test('ties go to the earliest row on every path', async () => {
    const table = {
      k: column(
        int8,
        sequence(4000, (i) => i % 2),
      ),
      row: column(
        int16,
        sequence(4000, (i) => i),
      ),
      y: column(
        int16,
        sequence(4000, (i) => ((i >> 1) + 7) % 50),
      ),
    };
    for (const run of RUNS) {
      expect(
        await rowsOf(table, 'SELECT k, arg_min(row, y), arg_max(row, y), mode(y) GROUP BY k', run),
      ).toEqual([
        [0n, 86n, 84n, 7n],
        [1n, 87n, 85n, 7n],
      ]);
    }
  });

  test('constant input has no variance at all, however it is split', async () => {
    for (const run of RUNS) {
      expect(await over(float64, Array(5000).fill(0.7), 'var_samp(x), skewness(x)', run)).toEqual([0, null]);
    }
  });

  test('an outlier in the first row does not cancel the variance of the rest', async () => {
    const [n, far] = [200_000, 1e9 + 0.1];
    const values = [far, ...sequence(n - 1, () => 0.3)];
    const [variance] = await over(float64, values, 'var_samp(x)', { threads: 1, tiny: false });
    expect((variance as number) / ((far - 0.3) ** 2 / n)).toBeCloseTo(1, 11);
  });
});

describe('refusals', () => {
  test.each<[string, DataType, Value[], string, RegExp]>([
    ['sum(x)', int64, [2n ** 62n, 2n ** 62n, 2n ** 62n], 'overflow', /decimal\(38,0\)/],
    ['sum(x)', int64, [-MOST, -2], 'overflow', /int64/],
    ['sum(x)', uint64, [2n ** 63n, 2n ** 63n], 'overflow', /uint64/],
    ['sum(x)', WIDE, [9n * E37, 9n * E37, 9n * E37, 9n * E37], 'overflow', /double/],
    ['sum(x)', WIDE, [-9n * E37, -E37], 'overflow', /double/],
    ['stddev(x)', float64, [1e200, -1e200], 'overflow', /Scale/],
    ['avg(x)', string, ['1'], 'type_mismatch', /avg takes a number or a time, not string/],
    ['corr(x)', int8, [1], 'invalid_query', /takes 2 arguments, not 1/],
    ['quantile_cont(x, 1.5)', int8, [1], 'invalid_query', /from 0 to 1/],
    ['quantile_cont(x, x)', int8, [1], 'invalid_query', /constant/],
    ['ci_gauss(x, 1)', int8, [1], 'invalid_query', /below 1/],
    ['max(x, 0)', int8, [1], 'invalid_query', /from 1 to/],
    ['string_agg(x, x)', string, ['a'], 'invalid_query', /constant string/],
  ])('%s (case %#)', async (aggregates, type, values, code, message) => {
    await expect(over(type, values, aggregates)).rejects.toMatchObject({
      code,
      message: expect.stringMatching(message),
    });
  });
});
