import { describe, expect, it } from 'vitest';
import {
  column,
  expectSameAsDuckDB,
  Random,
  randomColumn,
  resultOf,
  rowsOf,
  sliceTable,
  TYPES,
} from '../support/index.ts';

const ROWS = 2000;
const random = new Random(3);
const small = (cardinality: number) =>
  randomColumn(random, TYPES.int32, ROWS, { nulls: 0.1, cardinality, range: 'small', edges: 0 });
const places = random.shuffled([...Array(ROWS).keys()]);

const table = {
  a: small(5),
  b: small(20),
  v: small(100),
  many: column(
    TYPES.int32,
    places.map((place) => place % 700),
  ),
  user: column(
    TYPES.string,
    places.map(() => random.pick(['ann', 'Bo', 'a longer name than most', '', null])),
  ),
  time: column(
    TYPES.timestampUs,
    places.map((place) => BigInt(place - 500) * 47_000_000n),
  ),
  // Unique where it is not null, so that sorting by it has no ties.
  place: column(
    TYPES.int32,
    places.map((place) => (place % 3 === 0 ? null : place)),
  ),
};

const UNORDERED = [
  'SELECT user, count(*), sum(v) FROM input GROUP BY user',
  'SELECT count(*) FROM input GROUP BY a, b',
  'SELECT sum(v), t.a, a FROM input t WHERE t.b > 0 OR user IS NULL GROUP BY 2',
  'SELECT 1, a % 2 AS odd, user, avg(v) FROM input GROUP BY ALL',
  'SELECT a, a - 1, 7, count(*) FROM input GROUP BY 1, 2, 3',
  "SELECT 'all', count(*) FROM input GROUP BY 1",
  'SELECT a % 2 AS a, count(*) FROM input GROUP BY a',
  'SELECT (a + b) * 2, a + b AS z, z + 1, max(z) FROM input WHERE z <> 0 GROUP BY z',
  'SELECT a, sum(v) / count(*) AS mean, mean * 2, max(v) - min(v) + a FROM input GROUP BY a',
  'SELECT b, sum(v) AS v FROM input GROUP BY b HAVING v > 0 AND count(*) > 3',
  'SELECT count(*) FROM input HAVING count(*) > 10',
  'SELECT a, count(DISTINCT b), sum(v) FILTER (WHERE b > 0), sum(DISTINCT v) FILTER (b > 0) FROM input GROUP BY a',
  'SELECT time_bucket(INTERVAL 15 MINUTE, time) AS slot, count(*) FROM input GROUP BY slot',
  'SELECT extract(hour FROM time), substring(user FROM 1 FOR 2), count(*) FROM input GROUP BY ALL',
  "SELECT CASE a % 2 WHEN 0 THEN 'even' ELSE 'odd' END, count(*) FROM input GROUP BY 1",
  "SELECT user ~ 'n', user SIMILAR TO 'a.n', v IS TRUE, (b > 0) IS NOT FALSE, count(*) FROM input GROUP BY ALL",
  'SELECT percentile_cont(0.25) WITHIN GROUP (ORDER BY v) FROM input GROUP BY a',
  'SELECT DISTINCT a, user FROM input',
  'SELECT DISTINCT * EXCLUDE (time, place, many) FROM input',
  'SELECT DISTINCT count(*) FROM input GROUP BY many',
  'SELECT a, b, grouping(a, b), grouping_id(b), sum(v) FROM input GROUP BY ROLLUP (a, b)',
  'SELECT a, user, a + 1, count(*) FROM input GROUP BY CUBE (a, user) HAVING grouping(a) = 0 OR user IS NULL',
  'SELECT a, b, user, count(a) FROM input GROUP BY user, GROUPING SETS ((a, b), (a), (a), ())',
  'SELECT 1 AS one, a, a + 1, count(*) FROM input GROUP BY ROLLUP (a, a + 1, one)',
  'SELECT count(*) FROM input GROUP BY ()',
];

const ORDERED = [
  'SELECT user, sum(v) FROM input GROUP BY 1 ORDER BY 1',
  'SELECT user, sum(v) FROM input GROUP BY 1 ORDER BY user DESC',
  'SELECT a, b, count(*) FROM input GROUP BY ALL ORDER BY ALL DESC NULLS FIRST',
  'SELECT -a AS a FROM input GROUP BY input.a ORDER BY a',
  'SELECT count(*) FROM input GROUP BY many ORDER BY max(v) DESC, -many LIMIT 10 OFFSET 5',
  'SELECT DISTINCT b FROM input ORDER BY b NULLS FIRST OFFSET 15',
  'SELECT a, count(*) AS n FROM input GROUP BY ROLLUP (a) ORDER BY grouping(a), n + 1, a LIMIT 4',
  'SELECT a FROM input GROUP BY a LIMIT 0',
];

describe.each([
  ['with rows', table],
  ['with no rows', sliceTable(table, 0, 0)],
])('%s', (_, input) => {
  it.each(UNORDERED)('%s', (sql) => expectSameAsDuckDB(input, sql, { batchRows: 300 }));
  it.each(ORDERED)('%s', (sql) => expectSameAsDuckDB(input, sql, { batchRows: 300, ordered: true }));
});

it.each(['', 'DESC', 'NULLS FIRST', 'DESC NULLS FIRST'])('picks by ORDER BY place %s', async (direction) => {
  // Rows without a place tie, so they all have one value.
  const value = 'CASE WHEN place IS NULL THEN many WHEN place % 4 <> 1 THEN v END';
  const picks = ['first', 'last', 'any_value'].map((name) => `${name}(${value} ORDER BY place ${direction})`);
  const filtered = `${picks[0]} FILTER (WHERE b > 0)`;
  await expectSameAsDuckDB(table, `SELECT many, ${picks}, ${filtered} FROM input GROUP BY many`);
});

it('gives the values of the contract for division', async () => {
  expect(await rowsOf(table, 'SELECT 1 + 6 // 2, 12 // 2 * 3, 7 / 2 GROUP BY ()')).toEqual([[4n, 18n, 3.5]]);
});

it('runs the short form, and names results as typed', async () => {
  const { fields, rows } = await resultOf(table, {
    by: 'USER',
    agg: 'avg(v), count(*) AS n',
    where: "user = 'Bo'",
  });
  expect(fields.map(({ name }) => name)).toEqual(['user', 'avg(v)', 'n']);
  expect(rows).toEqual(await rowsOf(table, "SELECT user, avg(v), count(*) WHERE user = 'Bo' GROUP BY 1"));
});
