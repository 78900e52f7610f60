import { type Random, randomColumn, TYPES } from '../support/index.ts';

/** Every aggregate, and every kind of accumulator, over the columns of `tableForCalls`. */
export const CALLS = `
  count(*); count(s); count_if(b); sum(i); sum(x); sum(d); avg(i); avg(t); product(1 + x / 1e6); min(s); max(x);
  min(d); max(u); min(s, 3); max(x, 2); min(x, 5); bool_and(b); bool_or(b); bit_and(i); bit_or(i); bit_xor(i); var_samp(x);
  var_pop(x); stddev_samp(x); stddev_pop(i); skewness(x); kurtosis(x); ci_gauss(x, 0.95); covar_samp(x, i);
  covar_pop(x, i); corr(x, i); regr_slope(x, i); regr_intercept(x, i); regr_r2(x, i); first(s); last(i); last(u);
  any_value(d); arg_min(s, i); arg_max(t, s); list(i); list(s); string_agg(s, '|'); median(x); median(s);
  quantile_cont(i, 0.3); quantile_disc(d, 0.9); mode(i); mode(s); approx_count_distinct(s);
  approx_quantile(x, 0.9); count(DISTINCT i); sum(DISTINCT i); list(DISTINCT s); string_agg(DISTINCT s);
  last(s ORDER BY i DESC, b); list(i ORDER BY s); string_agg(s ORDER BY b); first(s) FILTER (WHERE b); sum(i) FILTER (WHERE x > 0)`
  .split(';')
  .map((call) => call.trim());

export function tableForCalls(random: Random, rows: number, keys: number) {
  const shape = { nulls: 0.15, cardinality: 40, range: 'small' } as const;
  return {
    k: randomColumn(random, TYPES.string, rows, { cardinality: keys, nulls: 0.05, maxLength: 60 }),
    g: randomColumn(random, TYPES.int8, rows, { cardinality: 2, nulls: 0.05 }),
    i: randomColumn(random, TYPES.int32, rows, shape),
    x: randomColumn(random, TYPES.float64, rows, { nulls: 0.15, range: 'small' }),
    d: randomColumn(random, TYPES.decimal128, rows, shape),
    s: randomColumn(random, TYPES.string, rows, { ...shape, maxLength: 12 }),
    b: randomColumn(random, TYPES.boolean, rows, shape),
    t: randomColumn(random, TYPES.timestampMs, rows, shape),
    u: randomColumn(random, TYPES.uuid, rows, shape),
  };
}
