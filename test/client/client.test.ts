import { openAsBlob } from 'node:fs';
import { Readable } from 'node:stream';
import { tableFromIPC } from 'apache-arrow';
import { expect, test } from 'vitest';
import { createClient, SwissaggError } from '../../src/client/index.ts';
import type { Engine } from '../../src/engine/api.ts';
import { SMALL, startService, wideBody } from '../server/service.ts';
import { column, decimal, encodeTable, TYPES } from '../support/index.ts';

const SUMS = { by: ['k'], agg: 'sum(v) AS total', order: 'k' };
const ROWS = [
  { k: 'Zürich', total: 2 },
  { k: 'a', total: 4 },
];

/** Hands out one buffer again and again. */
async function* reusedChunks(bytes: Uint8Array) {
  const chunk = new Uint8Array(8);
  for (let at = 0; at < bytes.length; at += 8) {
    chunk.set(bytes.subarray(at, at + 8));
    yield chunk;
  }
}

/** Is busy for the first `times` queries. */
function busyAtFirst(times: number) {
  const attempts = { count: 0 };
  const wrap =
    (engine: Engine): Engine['run'] =>
    (...args) =>
      attempts.count++ < times
        ? Promise.reject(new SwissaggError('unavailable', 'Busy.'))
        : engine.run(...args);
  return { attempts, wrap };
}

test('what is not Arrow bytes is refused, and a failure to open the input is its own', async () => {
  const client = createClient({ url: (await startService()).url });
  for (const input of [
    'small.arrow',
    { path: 'small.arrow' },
    [{ k: 'a' }],
    Readable.from([SMALL, 'text']),
  ]) {
    await expect(client.aggregate(input as never, SUMS)).rejects.toMatchObject({
      code: 'not_arrow',
      message: expect.stringContaining('createReadStream'),
    });
  }
  const failure = new Error('No such file');
  const open = () => {
    throw failure;
  };
  await expect(client.aggregate(open, SUMS)).rejects.toBe(failure);
});

test('every kind of input gives the same rows', async () => {
  const client = createClient({ url: (await startService({ token: 'sesame' })).url, token: 'sesame' });
  const copy = new Uint8Array(SMALL);
  const inputs = [
    SMALL,
    copy.buffer,
    new Blob([copy]),
    tableFromIPC(SMALL),
    Readable.from([SMALL]),
    [SMALL.subarray(0, 9), SMALL.subarray(9)],
    () => reusedChunks(SMALL),
  ];
  for (const input of inputs) expect(await client.aggregateToRows(input, SUMS)).toEqual(ROWS);
  const sample = await openAsBlob(new URL('../../sample.arrow', import.meta.url));
  expect(await client.aggregateToRows(sample, 'SELECT count(*) AS n')).toEqual([{ n: 2000 }]);
});

test('every route is covered', async () => {
  const { url, app } = await startService();
  const client = createClient({ url });
  expect((await client.aggregateToTable(SMALL, SUMS)).getChild('total')!.toArray()).toEqual(
    BigInt64Array.of(2n, 4n),
  );
  expect(String(Buffer.from(await client.aggregate(SMALL, SUMS, { format: 'csv' })))).toBe(
    'k,total\nZürich,2\na,4\n',
  );
  expect(await client.explain(SMALL, SUMS)).toMatchObject({ rows: 3, groups: 2 });
  expect(await client.metrics()).toContain('swissagg_threads 2');
  expect(await client.openapi()).toHaveProperty('paths');
  expect([await client.isHealthy(), await client.isReady()]).toEqual([true, true]);
  await app.close();
  expect(await client.isHealthy()).toBe(false);
});

test('plain rows lose no digits', async () => {
  const client = createClient({ url: (await startService()).url });
  const input = encodeTable({
    i: column(TYPES.int64, [2n ** 53n + 1n, 2n ** 53n - 1n]),
    d: column(decimal(38, 2), [10n ** 20n + 1n, 150n]),
    f: column(TYPES.float64, [1e20, 0.1 + 0.2]),
    s: column(TYPES.string, ['"12345678901234567890', '']),
  });
  expect(await client.aggregateToRows(input, { by: 'i, d, f, s', order: 'i DESC' })).toEqual([
    { i: 2n ** 53n + 1n, d: '1000000000000000000.01', f: 1e20, s: '"12345678901234567890' },
    { i: 2 ** 53 - 1, d: 1.5, f: 0.1 + 0.2, s: '' },
  ]);
});

test('rows stream, and leaving early frees the service', async () => {
  const { url, untilIdle } = await startService();
  let count = 0;
  for await (const { k } of createClient({ url }).iterateRows(wideBody(), { by: 'k' })) {
    expect(k).toHaveLength(1000);
    if (++count === 500) break;
  }
  expect(count).toBe(500);
  await untilIdle();
});

test('a busy service is asked again, but never with a stream that is spent', async () => {
  const { attempts, wrap } = busyAtFirst(2);
  const client = createClient({ url: (await startService({}, wrap)).url });
  await expect(client.aggregate(reusedChunks(SMALL), SUMS)).rejects.toMatchObject({ code: 'unavailable' });
  expect(attempts.count).toBe(1);
  expect(await client.aggregateToRows(() => reusedChunks(SMALL), SUMS)).toEqual(ROWS);
  expect(attempts.count).toBe(3);
});

test('errors are typed, and only those of a busy service are retried', async () => {
  const { attempts, wrap } = busyAtFirst(0);
  const { url, app } = await startService({}, wrap);
  const client = createClient({ url, retries: 1 });
  const error = await client.aggregate(wideBody(), { by: 'missing' }).catch((thrown) => thrown);
  expect(error).toBeInstanceOf(SwissaggError);
  expect([error.code, error.status, attempts.count]).toEqual(['unknown_column', 400, 1]);

  await expect(client.aggregate(SMALL, SUMS, { signal: AbortSignal.abort() })).rejects.toMatchObject({
    code: 'cancelled',
  });
  async function* failing() {
    yield SMALL;
    throw new RangeError('The disk failed.');
  }
  await expect(client.aggregate(failing, SUMS)).rejects.toThrow(RangeError);
  await app.close();
  await expect(client.aggregate(SMALL, SUMS)).rejects.toMatchObject({ code: 'unavailable' });
  expect(() => createClient({ url: 'localhost:8080' })).toThrow('http://localhost:8080');
});
