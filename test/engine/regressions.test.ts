import { expect, test } from 'vitest';
import { createEngine } from '../../src/index.ts';
import { column, decodeResult, encodeTable, rowsOf, sharedEngine, TYPES } from '../support/index.ts';

const numbers = (rows: number) =>
  column(
    TYPES.int32,
    Array.from({ length: rows }, (_, row) => row),
  );

test('an index keeps its pages until the tasks of a failed lookup have ended', async () => {
  const engine = await sharedEngine({ tiny: false });
  const keys = encodeTable({ k: numbers(200_000) });
  const index = engine.openIndex();
  await index.merge(await engine.partial(keys, 'SELECT k, count(*) GROUP BY k'));

  async function* broken() {
    yield keys.subarray(0, -8);
    await new Promise(setImmediate);
    throw new Error('The upload broke');
  }
  await expect(index.lookup(broken())).rejects.toThrow('The upload broke');
  await index.close();
  // A session stays open for as long as one of its tasks runs.
  expect(engine.usage().openQueries).toBe(0);
});

test('leading rows that outweigh the memory are sorted like any others', async () => {
  const key = (row: number) => String(row).padStart(6, '0').padEnd(1000, 'x');
  const k = column(
    TYPES.string,
    Array.from({ length: 150_000 }, (_, row) => key(row)),
  );
  const engine = await createEngine({ threads: 2, memory: 64 * 2 ** 20 });
  try {
    const sql = 'SELECT k, count(*) GROUP BY k ORDER BY k LIMIT 1 OFFSET 60000';
    const result = await engine.aggregate(encodeTable({ k }, { batchRows: 2000 }), sql);
    expect(decodeResult(result).rows).toEqual([[key(60_000), 1n]]);
  } finally {
    await engine.close();
  }
});

test('every key of the rest is null, also one that follows from another', async () => {
  const rows = await rowsOf({ k: numbers(5) }, "SELECT k, coalesce(k, 0), 'x', count(*) GROUP BY ALL", {
    options: { max_groups: 1, overflow: 'rest' },
  });
  expect(rows).toEqual([
    [0n, 0n, 'x', 1n, false],
    [null, null, null, 4n, true],
  ]);
});

test('a misspelt option of the engine is refused by name', async () => {
  await expect(createEngine({ spillDir: '.' })).rejects.toThrow("no option 'spillDir'");
});
