import { statSync } from 'node:fs';
import { join } from 'node:path';
import { tableFromArrays } from 'apache-arrow';
import { expect, onTestFinished, test, vi } from 'vitest';
import { bytesOf } from '../../src/engine/result.ts';
import { Disk } from '../../src/store/disk.ts';
import { Store } from '../../src/store/store.ts';
import { tableForCalls } from '../states/calls.ts';
import {
  askDuckDB,
  column,
  decodeResult,
  encodeTable,
  firstDifference,
  Random,
  sharedEngine,
  sliceTable,
  TYPES,
} from '../support/index.ts';
import { scratchDirectory } from './server.ts';

async function openStore(directory: string, tiny = false) {
  return Store.open(await sharedEngine({ tiny }), directory, (error) => expect.soft(error).toBeUndefined());
}

async function using<Value>(directory: string, work: (store: Store) => Promise<Value>, tiny = false) {
  const store = await openStore(directory, tiny);
  return work(store).finally(() => store.close());
}

async function inspect(directory: string) {
  const disk = await Disk.open(directory);
  const { pieces, chunks, loose, receipts } = disk.tables;
  const contents = {
    pieces: [...pieces.getRange().map(({ value }) => value)],
    chunkBytes: [...chunks.getRange().map(({ value }) => value.length)].reduce((a, b) => a + b, 0),
    loose: loose.getCount(),
    receipts: receipts.getCount(),
  };
  await disk.close();
  return contents;
}

const rowsOf = async (store: Store, name = 'a') =>
  decodeResult(bytesOf(await store.ledger(name).read({ emit: 'rows' })));
const ones = (count: number) => encodeTable({ v: column(TYPES.int32, Array(count).fill(1)) });

test('keeps the order of input through compaction into buckets, snapshots, lookups and restarts', async () => {
  const directory = scratchDirectory();
  const random = new Random(3);
  const table = tableForCalls(random, 6000, 2500);
  const sql = 'SELECT k, count(*), sum(i), first(s), last(i), list(i), median(x) FROM input GROUP BY k';
  await using(directory, (store) => store.create('a', { sql }));
  for (let from = 0; from < 6000; ) {
    const end = from + 2000;
    await using(
      directory,
      async (store) => {
        while (from < end) {
          const to = Math.min(end, from + random.pick([1, 30, 30, 300]));
          await store.ledger('a').append(encodeTable(sliceTable(table, from, to)));
          from = to;
        }
        // Compaction is still going on.
        const expected = await askDuckDB(sliceTable(table, 0, end), sql);
        expect(firstDifference(await rowsOf(store), expected)).toBeUndefined();
        expect(await store.describe('a')).toMatchObject({ rows: end, groups: expected.rows.length });
        const keys = encodeTable({
          k: column(
            TYPES.string,
            expected.rows.map(([k]) => k),
          ),
        });
        const { fields, rows } = decodeResult(bytesOf(await store.ledger('a').lookup(keys)));
        const found = { fields: fields.slice(0, -1), rows: rows.map((row) => row.slice(0, -1)) };
        expect(firstDifference(found, expected, { ordered: true })).toBeUndefined();
        if (end === 6000) await store.settle();
      },
      true,
    );
  }

  const { pieces, chunkBytes, loose } = await inspect(directory);
  expect(pieces.some(({ buckets }) => buckets > 1)).toBe(true);
  expect(Math.max(...pieces.map(({ firstRow, span }) => firstRow + span))).toBe(6000);
  expect([chunkBytes, loose]).toEqual([pieces.reduce((sum, { bytes }) => sum + bytes, 0), 0]);
});

test('takes room by its groups, not by its appends', async () => {
  const directory = scratchDirectory();
  const input = encodeTable({ k: column(TYPES.int32, [...Array(2000).keys()]) });
  await using(directory, async (store) => {
    await store.create('a', { sql: 'SELECT k, count(*) AS n GROUP BY k ORDER BY k LIMIT 1' });
    for (let round = 0; round < 150; round++)
      await Promise.all([1, 2, 3, 4].map(() => store.ledger('a').append(input)));
    expect((await rowsOf(store)).rows).toEqual([[0n, 600n]]);
  });
  // The 600 states have 15 MB together.
  expect(statSync(join(directory, 'aggregations.mdb')).size).toBeLessThan(5e6);
});

test('leaves nothing of an append that is large and not committed, or of a deleted aggregation', async () => {
  const directory = scratchDirectory();
  const large = (first: number) =>
    tableFromArrays({ k: Float64Array.from({ length: 300_000 }, (_, i) => first + i) });
  await using(directory, async (store) => {
    await store.create('a', { sql: 'SELECT k, count(*) GROUP BY k' });
    const ledger = store.ledger('a');
    await ledger.append(large(0), { key: 'once' });
    await expect(ledger.append(large(1), { key: 'once' })).rejects.toMatchObject({ code: 'conflict' });
    expect(await store.describe('a')).toMatchObject({ rows: 300_000, groups: 300_000 });
    const late = expect(ledger.append(large(2))).rejects.toMatchObject({ code: 'not_found' });
    const snapshot = rowsOf(store);
    // It shares LMDB's transaction with the first, and ends before it.
    await expect(ledger.read({ emit: 'rows' }, { signal: AbortSignal.abort() })).rejects.toThrow('cancelled');
    await store.delete('a');
    await late;
    expect((await snapshot).rows).toHaveLength(300_000);

    await store.create('a', { sql: 'SELECT sum(v)' });
    expect(await store.ledger('a').append(ones(1), { key: 'once' })).toMatchObject({ repeated: false });
    await store.delete('a');
  });
  expect(await inspect(directory)).toMatchObject({ pieces: [], chunkBytes: 0, loose: 0 });
});

test('removes what a crash left half written', async () => {
  const directory = scratchDirectory();
  const disk = await Disk.open(directory);
  await disk.write(({ chunks, loose }) => {
    loose.put(9, true);
    for (let position = 0; position < 3000; position++) chunks.put([9, position], Uint8Array.of(1));
  });
  await disk.close();
  await using(directory, async () => {});
  expect(await inspect(directory)).toMatchObject({ chunkBytes: 0, loose: 0 });
});

test('says that a piece is missing, and never answers without it', async () => {
  const directory = scratchDirectory();
  await using(directory, async (store) => {
    await store.create('a', { sql: 'SELECT sum(v)' });
    for (const count of [1, 2]) await store.ledger('a').append(ones(count));
  });
  const disk = await Disk.open(directory);
  await disk.write(({ chunks }) => chunks.remove([2, 0]));
  await disk.close();
  await expect(using(directory, rowsOf)).rejects.toThrow('damaged');
});

test('knows a key for at least a day and at most two, across restarts', async () => {
  const directory = scratchDirectory();
  vi.useFakeTimers({ toFake: ['Date'] });
  onTestFinished(() => vi.useRealTimers());
  const repeatsAt = (time: string) => {
    vi.setSystemTime(new Date(time));
    return using(directory, async (store) => {
      await store.create('a', { sql: 'SELECT sum(v)' });
      const appends = await Promise.all([1, 2, 3].map(() => store.ledger('a').append(ones(2), { key: 'k' })));
      await store.settle();
      return appends.filter(({ repeated }) => repeated).length;
    });
  };
  expect(await repeatsAt('2030-01-01T23:59:59Z')).toBe(2);
  expect(await repeatsAt('2030-01-02T23:59:59Z')).toBe(3);
  expect(await repeatsAt('2030-01-03T00:00:00Z')).toBe(2);
  expect((await using(directory, rowsOf)).rows).toEqual([[4n]]);
  expect((await inspect(directory)).receipts).toBe(1);
});

test('minds the order of a repeated append only if an aggregate does', async () => {
  await using(scratchDirectory(), async (store) => {
    const again = async (name: string, sql: string) => {
      await store.create(name, { sql });
      await store.ledger(name).append(tableFromArrays({ v: Int32Array.of(1, 2) }), { key: 'k' });
      return store.ledger(name).append(tableFromArrays({ v: [2, 1] }), { key: 'k' });
    };
    expect(await again('a', 'SELECT median(v)')).toMatchObject({ repeated: true });
    await expect(again('b', 'SELECT first(v)')).rejects.toMatchObject({ code: 'conflict' });
  });
});

test('refuses a directory that is in use, or of a newer layout', async () => {
  const directory = scratchDirectory();
  await using(directory, () => expect(openStore(directory)).rejects.toThrow('Another server'));
  const root = (await import('lmdb')).open({ path: join(directory, 'aggregations.mdb'), encoding: 'json' });
  await root.openDB({ name: 'layout' }).put('version', 2);
  await root.close();
  await expect(openStore(directory)).rejects.toThrow('layout version 2');
});
