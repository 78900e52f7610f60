import { describe, expect, test } from 'vitest';
import { bytesOf } from '../../src/engine/result.ts';
import {
  askDuckDB,
  column,
  decodeResult,
  encodeTable,
  expectSameAsDuckDB,
  firstDifference,
  Random,
  randomColumn,
  rowsOf,
  sharedEngine,
  sliceTable,
  TYPES,
} from '../support/index.ts';

const random = new Random(1);
const ROWS = 2400;
const table = {
  s: randomColumn(random, TYPES.string, ROWS, { cardinality: 60, nulls: 0.05, maxLength: 60 }),
  k: randomColumn(random, TYPES.int8, ROWS, { cardinality: 25, nulls: 0.05 }),
  v: randomColumn(random, TYPES.int32, ROWS, { range: 'small', nulls: 0.2 }),
  at: column(
    TYPES.int32,
    Array.from({ length: ROWS }, (_, i) => i),
  ),
};

describe('an index', () => {
  const aggregates = 'count(*) AS n, sum(v), first(v), median(v), count(DISTINCT v), list(v)';

  test.each(['auto', 'on'])(
    'answers each key in order, as a left join does (prefetch=%s)',
    async (prefetch) => {
      const engine = await sharedEngine();
      const index = engine.openIndex();
      const sql = `SELECT s, k, ${aggregates} FROM input GROUP BY s, k HAVING n <> 2`;
      for (const from of [0, 600])
        await index.merge(await engine.partial(encodeTable(sliceTable(table, from, from + 600)), sql));

      const keys = { k: table.k, s: { ...table.s, layout: 'dictionary' } };
      const result = await index.lookup(encodeTable(keys, { batchRows: 500 }), { prefetch });
      const actual = decodeResult(bytesOf(result));
      await index.close();

      const expected = await askDuckDB(
        table,
        `SELECT i.s, i.k, g.* EXCLUDE (s, k), g.n IS NOT NULL FROM input i
       LEFT JOIN (${sql.replace('GROUP', 'WHERE "at" < 1200 GROUP')}) g
       ON i.s IS NOT DISTINCT FROM g.s AND i.k IS NOT DISTINCT FROM g.k ORDER BY i."at"`,
      );
      expect(firstDifference(actual, expected, { ordered: true })).toBeUndefined();
      expect(engine.usage().heldBytes).toBe(0);
    },
  );

  test('refuses a state of another query, and is then closed', async () => {
    const engine = await sharedEngine();
    const index = engine.openIndex();
    const stateOf = (sql) => engine.partial(encodeTable(table), sql);
    await index.merge(await stateOf('SELECT k, sum(v) GROUP BY k'));
    await expect(index.merge(await stateOf('SELECT k, avg(v) GROUP BY k'))).rejects.toThrow('another query');
    expect(engine.usage().heldBytes).toBe(0);
  });
});

describe('max_groups', () => {
  test.each([1, 37, 700, 100_000])('with overflow=rest keeps the first %i keys exact', async (most) => {
    const duckdbSql = `
      WITH kept AS (SELECT * FROM input WHERE v > -50 OR v IS NULL),
      ranked AS (SELECT *, dense_rank() OVER (ORDER BY since) > ${most} AS is_rest
                 FROM (SELECT *, min("at") OVER (PARTITION BY s, k) AS since FROM kept))
      SELECT if(is_rest, NULL, s), if(is_rest, NULL, k), count(*), sum(v), min("at"), is_rest FROM ranked GROUP BY ALL`;
    const sql =
      'SELECT s, k, count(*), sum(v), first("at") FROM input WHERE v > -50 OR v IS NULL GROUP BY s, k';
    const options = { max_groups: most, overflow: 'rest' };
    await expectSameAsDuckDB(table, sql, { duckdbSql, options, batchRows: 300 });
  });

  test('is otherwise an error only past the limit', async () => {
    const three = { k: column(TYPES.int32, [1, 2, null, 2]) };
    expect(await rowsOf(three, 'SELECT k GROUP BY k', { options: { max_groups: 3 } })).toHaveLength(3);
    await expect(rowsOf(three, 'SELECT k GROUP BY k', { options: { max_groups: 2 } })).rejects.toMatchObject({
      code: 'too_many_groups',
    });
  });

  test('with overflow=rest has no state', async () => {
    const engine = await sharedEngine();
    const state = engine.partial(encodeTable(table), 'SELECT k GROUP BY k', {
      max_groups: 2,
      overflow: 'rest',
    });
    await expect(state).rejects.toMatchObject({ code: 'invalid_option' });
  });
});
