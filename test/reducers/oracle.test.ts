import { describe, test } from 'vitest';
import type { DataType } from '../../src/core/types.ts';
import {
  type Check,
  type ColumnShape,
  column,
  expectSameAsDuckDB,
  Random,
  randomColumn,
  type Table,
  TYPES,
} from '../support/index.ts';
import { PARALLEL_RUNS, RUNS, sequence } from './support.ts';

const ROWS = 3000;

/** Groups from one row to a thousand, and two columns of the type. */
function tableOf(type: DataType, shape: ColumnShape): Table {
  const random = new Random(7);
  return {
    k: column(
      TYPES.int32,
      sequence(ROWS, () => Math.floor(random.fraction() ** 5 * 200)),
    ),
    x: randomColumn(random, type, ROWS, { nulls: 0.1, ...shape }),
    y: randomColumn(random, type, ROWS, { nulls: 0.1, ...shape }),
  };
}

async function agreeOnEveryPath(table: Table, aggregates: string, check: Check = {}): Promise<void> {
  for (const run of PARALLEL_RUNS) {
    await expectSameAsDuckDB(table, `SELECT k, ${aggregates} FROM input GROUP BY k`, { ...run, ...check });
  }
}

function typesNamed(...names: (keyof typeof TYPES)[]): [string, DataType][] {
  return names.map((name) => [name, TYPES[name]]);
}

const PICKS = `count(x), min(x), max(x), first(x), last(x), any_value(x), arg_min(x, y), arg_max(y, x), list(x),
  min(x, 1), max(x, 7), quantile_disc(x, 0.3), quantile_disc(x, 1), mode(x), count(DISTINCT x)`;

const SUMS = 'sum(x), avg(x), sum(DISTINCT x), avg(DISTINCT x), sum(y) FILTER (WHERE x > 0)';

const STATISTICS = `var_samp(x), var_pop(x), stddev(x), stddev_pop(x), skewness(x), kurtosis(x), covar_samp(y, x),
  covar_pop(y, x), corr(y, x), regr_slope(y, x), regr_intercept(y, x), regr_r2(y, x), stddev(DISTINCT x)`;

describe('aggregates agree with DuckDB', () => {
  const picked = typesNamed(
    'boolean',
    'int8',
    'uint64',
    'float16',
    'float32',
    'float64',
    'decimal128',
    'string',
    'binary3',
    'date32',
    'timestampUtc',
  );

  test.each(picked)('picking and collecting %s', (_, type) =>
    agreeOnEveryPath(tableOf(type, { range: 'full', edges: 0.2, cardinality: 400 }), PICKS),
  );

  test.each(typesNamed('int8', 'uint32', 'int64', 'uint64', 'float32', 'float64', 'decimal32', 'decimal128'))(
    'sums of %s',
    (_, type) => agreeOnEveryPath(tableOf(type, { cardinality: 300 }), SUMS),
  );

  test.each(typesNamed('int64', 'uint64', 'decimal64'))('averages over the whole range of %s', (_, type) =>
    agreeOnEveryPath(tableOf(type, { range: 'full' }), 'avg(x), sum(x::decimal(38, 3))'),
  );

  test.each(typesNamed('int16', 'float64', 'decimal64'))('statistics of %s', (_, type) =>
    agreeOnEveryPath(tableOf(type, { range: 'small' }), STATISTICS, { tolerance: 1e-6 }),
  );

  test.each(typesNamed('int8', 'int64', 'uint64', 'float32', 'float64'))('quantiles of %s', (_, type) =>
    agreeOnEveryPath(
      tableOf(type, {}),
      'median(x), quantile_cont(x, 0.9), quantile_cont(x, -0.25), median(DISTINCT x), quantile_disc(x, -0.1)',
      { tolerance: type === TYPES.float32 ? 1e-4 : 1e-9 },
    ),
  );

  test.each(typesNamed('date32', 'timeUs', 'timestampUs', 'timestampUtc'))('the middle of %s', (_, type) =>
    agreeOnEveryPath(tableOf(type, { range: 'small' }), 'avg(x), median(x), quantile_cont(x, 0.25)'),
  );

  test.each(typesNamed('int8', 'uint32', 'int64', 'uint64'))('bits of %s', (_, type) =>
    agreeOnEveryPath(
      tableOf(type, { range: 'full', cardinality: 5 }),
      'bit_and(x), bit_or(x), bit_xor(x), bit_xor(DISTINCT x)',
    ),
  );

  test('booleans', () =>
    agreeOnEveryPath(
      tableOf(TYPES.boolean, {}),
      'bool_and(x), bool_or(x), coalesce(count_if(x), 0), median(x)',
    ));

  test.each(typesNamed('string', 'int32'))('%s joined as text', (_, type) =>
    agreeOnEveryPath(tableOf(type, { edges: 0.1 }), "string_agg(x), string_agg(y, ' and then ')"),
  );

  test.each(typesNamed('float64', 'string'))('%s without keys', async (_, type) => {
    const table = tableOf(type, { edges: 0.1, cardinality: 900 });
    for (const run of RUNS) await expectSameAsDuckDB(table, `SELECT ${PICKS} FROM input`, run);
  });

  test('statistics without keys', async () => {
    const sql = `SELECT ${STATISTICS}, ${SUMS}, corr(DISTINCT y, x), product(1 + x / 1e4) FROM input`;
    for (const run of RUNS) await expectSameAsDuckDB(tableOf(TYPES.float64, { cardinality: 30 }), sql, run);
  });

  test.each(typesNamed('int32', 'string'))('a group of %s too large for one hash table', async (_, type) => {
    const x = randomColumn(new Random(3), type, 90_000, { cardinality: 70_000, maxLength: 12 });
    const sql =
      'SELECT count(DISTINCT x), mode(x), quantile_disc(x, 0.01), median(x), max(x, 1000) FROM input';
    await expectSameAsDuckDB({ x }, sql, { tiny: false, batchRows: 20_000 });
  });
});
