import { readdirSync } from 'node:fs';
import { tableFromArrays, tableFromIPC } from 'apache-arrow';
import { expect, test } from 'vitest';
import { createClient } from '../../src/client/index.ts';
import { SMALL, startService, wideBody } from '../server/service.ts';
import { column, encodeTable, TYPES } from '../support/index.ts';
import { scratchDirectory, spawnServer } from './server.ts';

const sql = 'SELECT k, sum(v) AS total GROUP BY k ORDER BY total DESC';

async function start() {
  const service = await startService({ 'data-dir': scratchDirectory() });
  const put = (name: string, body: unknown) =>
    service.post(
      `/v1/aggregations/${name}`,
      Buffer.from(typeof body === 'string' ? body : JSON.stringify(body)),
      { method: 'PUT' },
    );
  return { ...service, put, client: createClient({ url: service.url }) };
}

test('a named aggregation is created, appended to, read, copied and deleted', async () => {
  const { client } = await start();
  const [sums, copy] = [client.aggregation('sums'), client.aggregation('copy.1')];
  expect(await sums.create({ sql })).toEqual({ name: 'sums', sql, rows: 0, groups: 0, bytes: 0 });
  expect(await sums.append(SMALL, { idempotencyKey: 'one' })).toEqual({ rows: 3, repeated: false });
  const sameRows = tableFromArrays({ v: [1, 2, 3], k: ['a', 'Zürich', 'a'] });
  expect(await sums.append(sameRows, { idempotencyKey: 'one' })).toEqual({ rows: 3, repeated: true });
  await expect(sums.append(sameRows.slice(1), { idempotencyKey: 'one' })).rejects.toMatchObject({
    status: 409,
  });
  await sums.append(sameRows.slice(1));
  const rows = [
    { k: 'a', total: 7 },
    { k: 'Zürich', total: 4 },
  ];
  expect(await sums.resultToRows()).toEqual(rows);
  expect(await sums.lookupToRows(tableFromArrays({ k: ['b', 'a'] }))).toEqual([
    { k: 'b', total: null, found: false },
    { k: 'a', total: 7, found: true },
  ]);

  await copy.create({ sql });
  const state = await sums.state({ buckets: 64 });
  for (const repeated of [false, true])
    expect(await copy.merge(state, { idempotencyKey: 'one' })).toEqual({ rows: 5, repeated });
  expect(await copy.resultToRows()).toEqual(rows);
  expect(await client.listAggregations()).toMatchObject(
    ['copy.1', 'sums'].map((name) => ({ name, sql, rows: 5, groups: 2 })),
  );

  await sums.delete();
  for (const call of [
    () => sums.delete(),
    () => sums.describe(),
    () => sums.result(),
    () => sums.append(SMALL),
  ]) {
    await expect(call()).rejects.toMatchObject({ code: 'not_found' });
  }
});

test('a definition may come in many chunks', async () => {
  const { open } = await start();
  const { outgoing, answer } = open('/v1/aggregations/a', { method: 'PUT' });
  outgoing.write(JSON.stringify({ sql }).slice(0, -1).padEnd(200_000));
  outgoing.end('}');
  expect((await answer()).status).toBe(201);
});

test('PUT tells new from identical from different, and refuses what could never run', async () => {
  const { put } = await start();
  const schema = { k: 'text', v: 'int' };
  for (const [name, body, status, code] of [
    ['a', { sql, schema }, 201],
    ['a', { sql, schema }, 200],
    ['a', { sql }, 409, 'conflict'],
    ['a', { sql: `${sql} LIMIT 1`, schema }, 409, 'conflict'],
    ['n'.repeat(128), { sql }, 201],
    ['n'.repeat(129), { sql }, 400, 'invalid_option'],
    ['a%2Fb', { sql }, 400, 'invalid_option'],
    ['b', { sql: 'SELECT FROM' }, 400, 'syntax_error'],
    ['b', { sql: 'SELECT summ(v)' }, 400, 'unknown_function'],
    ['b', { sql, schema: { k: 'text' } }, 400, 'unknown_column'],
    ['b', { sql, schema: { k: 'text', v: 'money' } }, 400, 'invalid_query'],
    ['b', { sql, schema: ['k'] }, 400, 'invalid_option'],
    ['b', { sql, shema: schema }, 400, 'invalid_request'],
    ['b', sql, 400, 'invalid_request'],
    ['b', 'null', 400, 'invalid_request'],
    ['b', ' '.repeat(600_000), 413, 'limit_exceeded'],
  ]) {
    const answer = await put(name, body);
    expect([answer.status, answer.code], JSON.stringify(body).slice(0, 200)).toEqual([status, code]);
  }
});

test('an append that is malformed or hung up on leaves no trace', async () => {
  const { client, post, open, untilMetric, untilIdle } = await start();
  const keys = client.aggregation('keys');
  await keys.create({ sql: 'SELECT k GROUP BY k' });
  const [path, headers] = ['/v1/aggregations/keys/batches', { 'idempotency-key': 'k' }];
  expect((await post(path, wideBody().subarray(0, 5_000_001), { headers })).code).toBe('invalid_arrow');

  // Whole batches, so that only the hang-up tells that the body is not whole.
  const { outgoing } = open(path, { headers });
  outgoing.write(wideBody().subarray(0, -8));
  await untilMetric('requests_running{size="large"} 1');
  outgoing.destroy();
  await untilIdle();

  const numbers = encodeTable({ k: column(TYPES.int8, [1]) });
  expect(JSON.parse((await post(path, numbers, { headers })).text)).toEqual({ rows: 1, repeated: false });
  expect(await keys.resultToRows()).toEqual([{ k: 1 }]);
});

test('a state has a length, and a bucket says what is left to do', async () => {
  const { post } = await start();
  const state = await post('/v1/partial?by=k&agg=count(*)&order=length(k)&limit=3', wideBody());
  expect(state.headers['content-length']).toBe(String(state.bytes.length));
  const { schema } = tableFromIPC((await post('/v1/merge?emit=bucket', state.bytes)).bytes);
  const order = [{ column: 2, descending: false, nullsFirst: false }];
  expect(JSON.parse(schema.metadata.get('swissagg.finish'))).toEqual({
    columns: 2,
    distinct: false,
    order,
    limit: 3,
  });
  for (const query of ['emit=state&format=csv', 'emit=bucket&format=json', 'buckets=2']) {
    expect((await post(`/v1/merge?${query}`, SMALL)).code).toBe('invalid_option');
  }
});

test('the default directory is made by the first aggregation, and is then one server’s alone', async () => {
  const cwd = scratchDirectory();
  const [first, second] = await Promise.all([spawnServer([], { cwd }), spawnServer([], { cwd })]);
  expect(await createClient(first).listAggregations()).toEqual([]);
  expect(readdirSync(cwd)).toEqual([]);
  await createClient(first).aggregation('a').create({ sql });
  await expect(createClient(second).listAggregations()).rejects.toMatchObject({ status: 507 });
  await expect(spawnServer(['--data-dir', 'swissagg-data'], { cwd })).rejects.toThrow(
    /Exit 1: .*Another server/,
  );
  expect(await first.stop('SIGTERM')).toBe(0);
  expect(await createClient(second).listAggregations()).toHaveLength(1);
});
