import { expect, test } from 'vitest';
import {
  column,
  decodeResult,
  encodeTable,
  firstDifference,
  Random,
  randomColumn,
  resultOf,
  sharedEngine,
  sliceTable,
  type Table,
  TYPES,
} from '../support/index.ts';

async function stateOf(table: Table, sql: string): Promise<Buffer> {
  return Buffer.from(await (await sharedEngine()).partial(encodeTable(table), sql));
}

test('every kind of state survives export, and merges behind the rows before it', async () => {
  const random = new Random(11);
  const shape = { nulls: 0.2, cardinality: 40 };
  const table = {
    k: randomColumn(random, TYPES.int8, 6000, { cardinality: 3 }),
    i: randomColumn(random, TYPES.int32, 6000, shape),
    x: randomColumn(random, TYPES.float64, 6000),
    s: randomColumn(random, TYPES.string, 6000, shape),
  };
  const sql = `SELECT k, count_if(i > 0), sum(i), avg(x), min(s), max(x), max(x, 3), min(s, 3), bit_and(i),
    kurtosis(x), corr(x, i), first(s), last(i), first(x) FILTER (WHERE i IS NULL AND s IS NULL AND x > 990),
    arg_min(s, i), median(x), median(s), list(i), string_agg(s), mode(i), mode(s), count(DISTINCT i),
    last(s ORDER BY i DESC), string_agg(x ORDER BY s, i),
    list(DISTINCT s), approx_count_distinct(x), approx_count_distinct(s), approx_quantile(x, 0.9) GROUP BY k`;
  const cuts = [0, 5, 5, 2000, 6000];
  const states = await Promise.all(
    cuts.slice(1).map((end, i) => stateOf(sliceTable(table, cuts[i]!, end), sql)),
  );
  const merged = await (await sharedEngine()).merge(Buffer.concat(states));
  expect(firstDifference(decodeResult(merged), await resultOf(table, sql))).toBeUndefined();
});

test('a sum of narrow integers carries once there are billions of rows', async () => {
  const engine = await sharedEngine();
  const most = 2 ** 32 - 1;
  let state: Uint8Array = await stateOf({ x: column(TYPES.uint32, [most]) }, 'SELECT count(*), avg(x)');
  for (let round = 0; round < 9; round++) {
    state = await engine.merge(Buffer.concat(Array(16).fill(state)), { emit: 'state' });
  }
  expect(decodeResult(await engine.merge(state)).rows).toEqual([[2n ** 36n, most]]);
});

// A record of a list ends in a uint32 length, a null flag and the string.
test.each([
  ['a string longer than the buffer', -2, 0x7f],
  ['a record cut short', -5, 5],
  ['a null flag that is neither 0 nor 1', -1, 2],
  ['a string that is not UTF-8', 0, 0xff],
])('a buffer with %s is refused before it is followed', async (_, offset, byte) => {
  const state = await stateOf({ x: column(TYPES.string, ['marker']) }, 'SELECT list(x)');
  state[state.indexOf('marker') + offset] = byte;
  await expect((await sharedEngine()).merge(state)).rejects.toThrow(/values that no aggregation gives/);
});

test('a state keeps the columns that its query names but never reads', async () => {
  const table = { s: column(TYPES.string, ['a']), n: column(TYPES.null, [null]) };
  const state = await stateOf(table, 'SELECT count(n), max(substr(s, NULL))');
  expect(decodeResult(await (await sharedEngine()).merge(state)).rows).toEqual([[0n, null]]);
});
