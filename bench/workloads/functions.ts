import { type Dataset, type Question, type Workload, workloads } from './workload.ts';

const dataset: Dataset = {
  name: 'functions',
  select: (rows) => `
    SELECT pick(i, 1, 1000) AS k, pick(i, 2, 10) AS j, pick(i, 3, 100000) AS n, sparse(i) AS id,
      unit(i, 4) * 100 AS x, if(unit(i, 5) < 0.05, NULL, unit(i, 6)) AS y,
      (pick(i, 7, 1000000) * 0.01)::DECIMAL(15, 2) AS d, phrase(pick(i, 8, 100000)) AS s,
      TIMESTAMP '2024-01-01' + to_seconds(pick(i, 9, 31536000)) AS t,
      t AT TIME ZONE 'UTC' AS zoned
    FROM range(${rows}) AS numbers(i)`,
};

const query = (sql: string): Question => ({ sql, polars: null });
const byK = (aggregates: string): Question => query(`SELECT k, ${aggregates} FROM input GROUP BY k`);
const countBy = (key: string): Question => query(`SELECT ${key}, count(*) FROM input GROUP BY 1`);

export const FUNCTIONS: readonly Workload[] = workloads('functions', dataset, {
  count: byK('count(*), count(y), count_if(x > 50)'),
  sum: byK('sum(n), sum(x), avg(y)'),
  'sum-decimal': byK('sum(d), avg(d)'),
  'min-max': byK('min(n), max(x), max(t)'),
  'min-max-string': byK('min(s), max(s)'),
  'bool-bit': byK('bool_and(x > 1), bool_or(x > 99), bit_and(n), bit_or(n), bit_xor(n)'),
  product: byK('product(1 + y / 1e6)'),
  variance: byK('var_samp(x), stddev_pop(y)'),
  'skewness-kurtosis': byK('skewness(x * x), kurtosis(x)'),
  regression: byK('covar_samp(x, y), corr(x, y), regr_slope(x, y), regr_r2(x, y)'),
  'first-last': { ...byK('first(x), last(n), any_value(y)'), approximate: true },
  'arg-min-max': byK('arg_min(n, x), arg_max(s, id)'),
  'top-n': byK('max(x, 3), min(n, 3)'),
  list: byK('list(n)'),
  'string-agg': { ...byK("string_agg(s, ',')"), approximate: true },
  median: byK('median(x)'),
  quantiles: byK('quantile_cont(x, 0.9), quantile_disc(n, 0.1)'),
  mode: { ...byK('mode(n)'), approximate: true },
  'count-distinct': byK('count(DISTINCT n)'),
  'count-distinct-string': byK('count(DISTINCT s)'),
  'sum-distinct': byK('sum(DISTINCT j)'),
  'approx-count-distinct': { ...byK('approx_count_distinct(id)'), approximate: true },
  'approx-quantile': { ...byK('approx_quantile(x, 0.9)'), approximate: true },
  filter: byK('sum(n) FILTER (WHERE x > 50), count(*) FILTER (WHERE j = 3)'),

  rollup: query('SELECT k, j, sum(n) FROM input GROUP BY ROLLUP (k, j)'),
  cube: query('SELECT k, j, grouping(k, j), sum(n) FROM input GROUP BY CUBE (k, j)'),
  'select-distinct': query('SELECT DISTINCT n, j FROM input'),
  having: query('SELECT n, sum(j) FROM input GROUP BY n HAVING sum(j) > 500'),
  'order-by': query('SELECT n, j, sum(k) AS total FROM input GROUP BY n, j ORDER BY total, n, j'),
  'top-k': query('SELECT id, sum(n) AS total FROM input GROUP BY id ORDER BY total DESC, id LIMIT 10'),

  arithmetic: byK('sum(n * 3 + j - n // 7 + n % 5), sum(x * y / 2)'),
  'arithmetic-decimal': byK('sum(d * 1.05 - d * d)'),
  logic: byK('count_if(x BETWEEN 10 AND 60 AND (j IN (1, 4, 7) OR y IS NULL) AND n IS DISTINCT FROM k)'),
  case: byK(
    'sum(CASE WHEN j < 3 THEN n WHEN j < 7 THEN k ELSE 0 END), sum(coalesce(y, x)), count(nullif(j, 2))',
  ),
  'cast-number': byK('sum(x::INTEGER), sum(n::DOUBLE), sum(d::DOUBLE)'),
  'cast-text': byK('sum(n::VARCHAR::INTEGER)'),
  rounding: byK('sum(abs(x - 50)), sum(round(x, 1)), sum(floor(x)), sum(ceil(x))'),
  math: byK('sum(sqrt(x)), sum(ln(x + 1)), sum(pow(x, 1.5))'),
  like: byK("count_if(s LIKE '%garden%'), count_if(s LIKE 'blue%7')"),
  ilike: byK("count_if(s ILIKE '%GARDEN%')"),
  length: byK('sum(length(s)), sum(strlen(s))'),
  'lower-upper': byK('max(upper(s)), min(lower(s))'),
  substr: countBy('substr(s, 3, 4)'),
  concat: countBy("s || '!'"),
  'regexp-matches': byK("count_if(regexp_matches(s, 'gar+den [a-z]+ [0-9]*7$'))"),
  'regexp-replace': countBy("regexp_replace(s, '^([a-z]+) .*$', '\\1')"),
  extract: byK('sum(extract(month FROM t)), sum(extract(hour FROM t))'),
  'date-trunc': countBy("date_trunc('month', t)"),
  'date-trunc-zoned': countBy("date_trunc('day', zoned)"),
  'time-bucket': countBy('time_bucket(INTERVAL 15 MINUTE, t)'),
});
