import { describe, expect, test } from 'vitest';
import { column, expectSameAsDuckDB, Random, randomColumn, rowsOf, TYPES } from '../support/index.ts';

const ordered = { ordered: true, batchRows: 700 };

function sample(seed, type, rows = 3000, cardinality = 2000) {
  const random = new Random(seed);
  return {
    k: randomColumn(random, type, rows, { cardinality, nulls: 0.05, edges: 0.1, maxLength: 30 }),
    s: randomColumn(random, TYPES.string, rows, { cardinality: 5, nulls: 0.1 }),
    v: randomColumn(random, TYPES.int16, rows, { nulls: 0.2, range: 'small' }),
  };
}

describe('ORDER BY', () => {
  const types = [
    'boolean',
    'int8',
    'int64',
    'uint64',
    'float32',
    'float64',
    'decimal128',
    'string',
    'binary',
    'uuid',
    'date32',
  ];
  test.each(types)('sorts %s in both directions, with nulls where they were asked for', async (name) => {
    const table = sample(1, TYPES[name]);
    for (const order of ['k, s', 'k DESC, s NULLS FIRST', 's DESC, k DESC NULLS FIRST LIMIT 20 OFFSET 3']) {
      await expectSameAsDuckDB(
        table,
        `SELECT k, s, count(*) FROM input GROUP BY ALL ORDER BY ${order}`,
        ordered,
      );
    }
  });

  test.each([
    'ORDER BY n DESC, k LIMIT 10',
    'ORDER BY sum(v) DESC, k LIMIT 1',
    'ORDER BY n, k LIMIT 0',
    'ORDER BY n, k OFFSET 1500',
    'ORDER BY n, k LIMIT 70000 OFFSET 900',
    'ORDER BY n, k LIMIT 5 OFFSET 1000000',
    'HAVING n > 2 ORDER BY min(s), k',
    'HAVING n > 1000 ORDER BY k',
    'ORDER BY list(s), k',
  ])('%s', async (clauses) => {
    const sql = `SELECT k, count(*) AS n, list(s), max(v, 2) FROM input GROUP BY k ${clauses}`;
    for (const tiny of [true, false])
      await expectSameAsDuckDB(sample(2, TYPES.int32), sql, { ...ordered, tiny });
  });

  test('sorts strings that share long prefixes or are prefixes of each other', async () => {
    const strings = Array.from(
      { length: 900 },
      (_, i) => `${'x'.repeat(i % 300)}${['', '\0', 'y'][Math.floor(i / 300)]}`,
    );
    const table = { k: column(TYPES.string, new Random(3).shuffled(strings)) };
    await expectSameAsDuckDB(table, 'SELECT k FROM input GROUP BY k ORDER BY k', ordered);
  });

  test('keeps ties together across ranges', async () => {
    const rows = await rowsOf(sample(4, TYPES.int64), 'SELECT count(*) AS n GROUP BY k ORDER BY n', ordered);
    expect(rows.flat()).toEqual(rows.flat().toSorted((a, b) => Number(a - b)));
    expect(rows.flat().reduce((a, b) => a + b)).toBe(3000n);
  });
});

test('LIMIT without ORDER BY gives that many different groups', async () => {
  const rows = await rowsOf(sample(5, TYPES.int64), 'SELECT k GROUP BY k LIMIT 25 OFFSET 5');
  expect(new Set(rows.flat()).size).toBe(25);
  expect(rows).toHaveLength(25);
});

test('SELECT DISTINCT applies to groups, before ORDER BY and LIMIT', async () => {
  const table = sample(6, TYPES.int64);
  const sql = 'SELECT DISTINCT min(s) AS s, count(*) AS n FROM input GROUP BY k';
  await expectSameAsDuckDB(table, sql);
  await expectSameAsDuckDB(table, `${sql} ORDER BY n DESC, s LIMIT 7`, ordered);
});
