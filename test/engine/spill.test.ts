import { mkdtempSync, readdirSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { afterAll, expect, test } from 'vitest';
import { createEngine } from '../../src/index.ts';
import {
  askDuckDB,
  concatTables,
  decodeResult,
  encodeTable,
  firstDifference,
  Random,
  randomColumn,
  TYPES,
} from '../support/index.ts';

const spillDirectory = mkdtempSync(join(tmpdir(), 'spill-'));
const testing = { checked: true, floor: 2 ** 31, tiny: true };
const engine = await createEngine({ threads: 2, memory: 5 * 2 ** 20, spillDirectory, testing });
afterAll(() => engine.close());

function part(seed, options) {
  const random = new Random(seed);
  return {
    k: randomColumn(random, TYPES.string, 1500, { cardinality: 1200, ...options }),
    v: randomColumn(random, TYPES.int32, 1500, { range: 'small', nulls: options.nulls }),
  };
}

// The second half brings nulls and longer keys, so records on disk have to be rewritten.
const table = concatTables(part(1, { maxLength: 6 }), part(2, { maxLength: 70, nulls: 0.1 }));
const bytes = encodeTable(table, { batchRows: 300 });

test.each([
  'SELECT k, count(*), sum(v), first(v), median(v), count(DISTINCT v), list(v) FROM input GROUP BY k',
  'SELECT k, sum(v) FROM input GROUP BY k ORDER BY 2, 1',
  'SELECT k, sum(v) FROM input GROUP BY k ORDER BY 2 DESC, 1 LIMIT 40',
  'SELECT DISTINCT sum(v), strlen(k) FROM input GROUP BY k',
  'SELECT k, v, count(*) FROM input GROUP BY ROLLUP (k, v)',
])('past the budget it spills and finishes: %s', async (sql) => {
  const before = engine.usage().spilledBytes;
  const actual = decodeResult(await engine.aggregate(bytes, sql));
  expect(
    firstDifference(actual, await askDuckDB(table, sql), { ordered: sql.includes('ORDER') }),
  ).toBeUndefined();
  expect(engine.usage()).toMatchObject({ heldBytes: 0, openQueries: 0 });
  expect(engine.usage().spilledBytes).toBeGreaterThan(before);
  expect(readdirSync(spillDirectory)).toEqual([]);
});

test('a state in buckets survives spilling on both sides', async () => {
  const sql = 'SELECT k, list(v), avg(v) FROM input GROUP BY k';
  const actual = decodeResult(await engine.merge(await engine.partial(bytes, sql, { buckets: 3 })));
  expect(firstDifference(actual, await askDuckDB(table, sql), {})).toBeUndefined();
});

test('a spill directory that cannot be written is named', async () => {
  const missing = join(spillDirectory, 'missing');
  const stranded = await createEngine({ memory: 2 ** 20, spillDirectory: missing, testing });
  await expect(stranded.aggregate(bytes, 'SELECT k GROUP BY k')).rejects.toThrow(missing);
  await stranded.close();
});
