import { tableFromArrays } from 'apache-arrow';
import { expect, onTestFinished, test, vi } from 'vitest';
import { createEngine } from '../../src/index.ts';
import { decodeResult, sharedEngine } from '../support/index.ts';

const engine = await sharedEngine({ tiny: false });

function open(...args: Parameters<typeof engine.open>) {
  const live = engine.open(...args);
  onTestFinished(() => live.close());
  return live;
}

test('a state is not appended as rows', async () => {
  const live = open('SELECT city, count(*) AS n GROUP BY city');
  await live.appendRows([{ city: 'Oslo' }, { city: 'Oslo' }]);
  const state = await live.state();
  await expect(live.append(state)).rejects.toThrow('The input is a state');
  await live.merge([state, state]);
  expect(await live.resultToRows()).toEqual([{ city: 'Oslo', n: 6 }]);
});

test('takes objects, and what was read stays as it was', async () => {
  const live = open('SELECT city, count(*) AS n, avg(price) AS price GROUP BY city ORDER BY city');
  expect(await live.resultToRows()).toEqual([]);
  await live.appendRows([
    { city: 'Oslo', price: 12, unread: { a: 1 } },
    { city: 'Lima', price: '7.5' },
    { price: 1n },
  ]);
  const [table, iterator] = [await live.resultToTable(), live[Symbol.asyncIterator]()];
  expect((await iterator.next()).value).toEqual({ city: 'Lima', n: 1, price: 7.5 });
  await live.appendRows([{ city: 'Oslo', price: 20 }]);
  await live.append(tableFromArrays({ price: Int32Array.of(1), city: ['Oslo'] }));
  expect((await iterator.next()).value).toEqual({ city: 'Oslo', n: 1, price: 12 });
  await iterator.return();
  expect([...table.getChild('n')]).toEqual([1n, 1n, 1n]);
  expect((await live.resultToRows()).slice(1)).toEqual([
    { city: 'Oslo', n: 3, price: 11 },
    { city: null, n: 1, price: 1 },
  ]);
  expect(await live.size()).toMatchObject({ rows: 5, groups: 3 });
  expect(engine.usage().heldBytes).toBe(0);
});

test('takes positions and constructor strings, and numerals as numbers where they must be', async () => {
  const aggregators = [
    '2 mean',
    '3 ci_gauss 0.95',
    '4 max',
    '1 first',
    "0 string_agg '",
    '2 3 corr',
    'count',
  ];
  const live = open({ by: [0, 1], aggregators });
  await live.appendRows([2, 4, 4, 4, 5, 5, 7, 9].map((x) => ['a', '007', `${x}`, x, `${x + 5}`]));
  const [row] = await live.resultToRows();
  expect(Object.values(row)).toEqual([
    'a',
    '007',
    5,
    expect.closeTo(2.963187018, 8),
    14,
    '007',
    "a'a'a'a'a'a'a'a",
    expect.closeTo(1),
    8,
  ]);
});

test.each([['2 corr 3'], ['2 mean) + (1'], ['2']])('refuses the aggregator %s', (aggregator) => {
  expect(() => engine.open({ by: [0], aggregators: [aggregator] })).toThrow('is not an aggregator');
});

test('reads text as the declared types, and rounds nothing', async () => {
  const schema = {
    day: 'date',
    at: 'timestamptz',
    id: 'ubigint',
    cost: 'decimal(30,2)',
    ok: 'boolean',
    raw: 'blob',
  };
  const live = open('SELECT *, count(*) AS n GROUP BY ALL', { schema });
  const id = 2n ** 64n - 1n;
  await live.appendRows([
    ['2024-02-29', '2024-01-01 01:00:00+01', `${id}`, '0.10', 'true', Uint8Array.of(1)],
  ]);
  const row = {
    day: new Date('2024-02-29'),
    at: new Date('2024-01-01'),
    id,
    cost: 0.1,
    ok: true,
    raw: Buffer.of(1),
  };
  await live.appendRows([row]);
  for (const [name, value] of Object.entries({
    id: '1.5',
    cost: '0.101',
    day: 'soon',
    at: 5,
    ok: {},
    raw: undefined,
  })) {
    await expect(live.appendRows([{ ...row, [name]: value }])).rejects.toThrow(
      new RegExp(`column "?${name}`),
    );
  }
  expect(decodeResult(await live.result()).rows).toEqual([
    [19_782n, 1_704_067_200_000_000n, id, 10n, true, Uint8Array.of(1), 2n],
  ]);
});

test('sums whole numerals exactly where a double would not', async () => {
  const live = open({ aggregators: ['0 sum'] });
  await live.appendRows([['9007199254740993'], [2]]);
  expect(decodeResult(await live.result()).rows).toEqual([[9007199254740995n]]);
});

test('of several first appends, one fixes the types for the others', async () => {
  const live = open('SELECT list(v) AS v');
  const appends = [{ w: [0] }, { v: Int8Array.of(1) }, { v: [2] }, { v: [2.5] }].map((columns) =>
    live.append(tableFromArrays(columns)),
  );
  const outcomes = await Promise.allSettled(appends);
  expect(outcomes.map(({ reason }) => reason?.code)).toEqual([
    'unknown_column',
    undefined,
    undefined,
    'invalid_value',
  ]);
  expect(decodeResult(await live.result()).rows).toEqual([[[1n, 2n]]]);
});

test('is the answer for no rows until something is appended', async () => {
  const sql = 'SELECT count(*) AS n, sum(v) AS total HAVING n < 5';
  const [untyped, typed] = [open(sql), open(sql, { schema: { other: 'text', v: 'int' } })];
  for (const live of [untyped, typed]) expect(await live.resultToRows()).toEqual([{ n: 0, total: null }]);
  await expect(untyped.state()).rejects.toMatchObject({ code: 'conflict' });
  await untyped.merge(await typed.state());
  await untyped.appendRows([{ v: '3' }]);
  expect(await untyped.resultToRows()).toEqual([{ n: 1, total: 3 }]);
});

test('looks keys up, follows appends, and lets go of its index when idle', async () => {
  vi.useFakeTimers({ toFake: ['setInterval', 'clearInterval'] });
  onTestFinished(() => vi.useRealTimers());
  const live = open('SELECT k, last(v) AS v GROUP BY k', { schema: { k: 'int', v: 'text' } });
  expect(await live.lookupRows([[1]])).toEqual([{ k: 1, v: null, found: false }]);
  for (let i = 0; i < 40; i++) {
    await live.appendRows([[i % 3, `v${i}`]]);
    expect(await live.lookupRows([{ k: `${i % 3}` }, { k: 7 }])).toEqual([
      { k: i % 3, v: `v${i}`, found: true },
      { k: 7, v: null, found: false },
    ]);
  }
  expect(engine.usage().heldBytes).toBeGreaterThan(0);
  vi.advanceTimersByTime(31_000);
  await vi.waitFor(() => expect(engine.usage().heldBytes).toBe(0));
  expect(decodeResult(await live.lookup(tableFromArrays({ k: [0] }))).rows).toEqual([[0n, 'v39', true]]);
});

test('answers for more groups than fit its memory, though it cannot look them up', async () => {
  const small = await createEngine({ threads: 1, memory: 64 * 2 ** 20 });
  onTestFinished(() => small.close());
  const live = small.open('SELECT k, var_pop(k) AS v, last(k) AS l GROUP BY k ORDER BY k DESC LIMIT 1');
  await live.append(tableFromArrays({ k: Float64Array.from({ length: 800_000 }, (_, i) => i) }));
  await expect(live.lookupRows([[1]])).rejects.toThrow('Lookups need every group in memory');
  expect(await live.resultToRows()).toEqual([{ k: 799_999, v: 0, l: 799_999 }]);
  await live.close();
  await vi.waitFor(() => expect(small.usage().heldBytes).toBe(0), 30_000);
});

test('refuses work once it is closed', async () => {
  const live = open('SELECT count(*)');
  await live.close();
  for (const work of [live.appendRows([[1]]), live.result(), live.size()])
    await expect(work).rejects.toThrow('has been closed');
});
