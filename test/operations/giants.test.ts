import { afterAll, expect, test } from 'vitest';
import { createEngine } from '../../src/index.ts';
import {
  askDuckDB,
  column,
  decodeResult,
  encodeTable,
  firstDifference,
  Random,
  randomColumn,
  TYPES,
} from '../support/index.ts';

const ROWS = 16_000;
const testing = { checked: true, floor: 2 ** 31, tiny: true };
// So small that a few thousand values are a giant group.
const engine = await createEngine({ threads: 2, memory: 2 ** 19, testing });
afterAll(() => engine.close());

const random = new Random(7);
const each = (type, value) =>
  column(
    type,
    Array.from({ length: ROWS }, (_, row) => value(row)),
  );
const table = {
  k: each(TYPES.int32, () => (random.chance(0.9) ? 0 : random.below(1000))),
  x: randomColumn(random, TYPES.float64, ROWS, { range: 'moderate', nulls: 0.1, edges: 0 }),
  s: randomColumn(random, TYPES.string, ROWS, { maxLength: 20, nulls: 0.1, cardinality: 4000 }),
  // Most values are one and the same, and the others rise.
  i: each(TYPES.int32, (row) => (random.chance(0.6) ? 7000 : row)),
};
const bytes = encodeTable(table, { batchRows: 5000 });

async function expectRight(sql, answer, data = table) {
  const actual = decodeResult(await answer);
  expect(
    firstDifference(actual, await askDuckDB(data, sql), { ordered: sql.includes('ORDER') }),
  ).toBeUndefined();
  expect(engine.usage()).toMatchObject({ heldBytes: 0, openQueries: 0 });
}

test.each([
  ['SELECT median(x), count(DISTINCT x), sum(x), count(x), count(*) FROM input', 'auto'],
  [
    'SELECT quantile_disc(i, 0), quantile_cont(i, 0.1), median(i), quantile_disc(i, 1), mode(i) FROM input',
    'auto',
  ],
  ['SELECT k, median(s), count(DISTINCT s), mode(s), first(s), count(*) FROM input GROUP BY k', 'auto'],
  [
    'SELECT k, median(x) FILTER (i > 5000), sum(DISTINCT i), median(DISTINCT i), avg(i) FROM input GROUP BY k',
    'off',
  ],
  ['SELECT k, median(i), median(x) FILTER (i < 0) FROM input GROUP BY ROLLUP (k) ORDER BY 2, 1', 'auto'],
  ['SELECT k, list(i), count(DISTINCT i) FROM input GROUP BY k', 'auto'],
])('a group larger than the budget finishes in passes: %s', (sql, partial) =>
  expectRight(sql, engine.aggregate(bytes, sql, { partial })),
);

test('so do values of every layout', async () => {
  const names = ['boolean', 'int8', 'uint64', 'float32', 'decimal128', 'timestampUs', 'uuid'];
  const columns = names.map((name) => [
    name,
    randomColumn(random, TYPES[name], 6000, { nulls: 0.1, edges: 0.05 }),
  ]);
  const data = Object.fromEntries(columns);
  const calls = names.map((name) => `quantile_disc("${name}", 0.3), count(DISTINCT "${name}")`);
  const sql = `SELECT ${calls}, count(DISTINCT NULL), quantile_disc(NULL, 0.5) IS NULL FROM input`;
  await expectRight(sql, engine.aggregate(encodeTable(data), sql), data);
});

test('so do merged states', async () => {
  const sql = 'SELECT k, median(x), count(DISTINCT i) FROM input GROUP BY k';
  await expectRight(sql, engine.merge(await engine.partial(bytes, sql)));
});

test('partitions with more groups than fit are finished in slices', async () => {
  const wide = { k: each(TYPES.string, (row) => String(row % 15_000).padEnd(900, '.')), i: table.i };
  const sql = 'SELECT k, sum(i), median(i) FROM input GROUP BY k';
  const smaller = await createEngine({ threads: 2, memory: 2 ** 17, testing });
  await expectRight(sql, smaller.aggregate(encodeTable(wide, { batchRows: 500 }), sql), wide);
  await smaller.close();
});

test('a list that cannot fit is refused, and the error says why', async () => {
  const long = encodeTable({ s: column(TYPES.string, Array(100).fill('.'.repeat(100_000))) });
  async function* input() {
    for (let stream = 0; stream < 12; stream++) yield long;
  }
  await expect(engine.aggregate(input(), 'SELECT list(s)')).rejects.toMatchObject({
    code: 'out_of_memory',
    message: expect.stringContaining('one group'),
  });
});
