import { once } from 'node:events';
import { connect } from 'node:net';
import { gzipSync } from 'node:zlib';
import { describe, expect, test } from 'vitest';
import type { Engine, Result } from '../../src/engine/api.ts';
import { SMALL, startService, wideBody } from './service.ts';

const COUNT = '/v1/aggregate?agg=count(*)&format=csv';
const KEYS = '/v1/aggregate?by=k';
const WIDE_COUNT = 'count(*)\n20000\n';

type Service = Awaited<ReturnType<typeof startService>>;

/** An upload that has sent its first megabyte. */
function startUpload({ open }: Service, path = COUNT) {
  const body = wideBody();
  const call = open(path, { headers: { 'content-length': body.length } });
  call.outgoing.write(body.subarray(0, 2 ** 20));
  const finish = () => {
    call.outgoing.end(body.subarray(2 ** 20));
    return call.answer();
  };
  return { ...call, finish };
}

/** Work that ends only when it is cancelled. */
const endless =
  (engine: Engine): Engine['run'] =>
  async (input, query, options) => {
    await once(options!.signal!, 'abort');
    return engine.run(input, query, options);
  };

describe('early errors', () => {
  test('reach a client that reads only after sending 60 MB', async () => {
    const { port, untilIdle } = await startService();
    const body = Buffer.concat([wideBody(), wideBody(), wideBody()]);
    const socket = connect(port, '127.0.0.1').pause();
    socket.write(
      `POST /v1/aggregate?by=kk HTTP/1.1\r\nhost: localhost\r\nconnection: close\r\ncontent-length: ${body.length}\r\n\r\n`,
    );
    expect(await new Promise((resolve) => socket.write(body, resolve))).toBeFalsy();
    expect(String(Buffer.concat(await socket.toArray()))).toMatch(/^HTTP\/1.1 400 .*unknown_column/s);
    await untilIdle();
  });

  test('come before the upload ends', async () => {
    const service = await startService();
    expect(await startUpload(service, '/v1/aggregate?by=kk').answer()).toMatchObject({
      code: 'unknown_column',
    });
  });

  test('100 Continue is sent only to a request that is wanted', async () => {
    const { open } = await startService({ 'max-body': '1MiB' });
    const ask = (length: number) => {
      const call = open(COUNT, { headers: { expect: '100-continue', 'content-length': length } });
      call.outgoing.on('continue', () => call.outgoing.end(SMALL));
      return call;
    };
    const refused = ask(2 ** 21);
    expect(await refused.answer()).toMatchObject({ status: 413, code: 'limit_exceeded' });
    expect(refused.outgoing.writableEnded).toBe(false);
    expect((await ask(SMALL.length).answer()).text).toBe('count(*)\n3\n');
  });

  test('the size limit holds for chunked and gzipped bodies', async () => {
    const { post, untilIdle } = await startService({ 'max-body': '1MiB' });
    expect((await post(COUNT, wideBody(), { headers: { 'transfer-encoding': 'chunked' } })).status).toBe(413);
    expect(
      (await post(COUNT, gzipSync(wideBody()), { headers: { 'content-encoding': 'gzip' } })).status,
    ).toBe(413);
    await untilIdle();
  });
});

describe('a hang-up stops the work and returns the memory', () => {
  test('during the upload', async () => {
    const service = await startService();
    const { outgoing } = startUpload(service);
    await service.untilMetric('open_queries 1');
    outgoing.destroy();
    await service.untilIdle();
    await service.untilMetric('errors_total{code="cancelled"} 1');
  });

  test('during the work', async () => {
    const { open, untilMetric, untilIdle } = await startService({}, endless);
    const { outgoing } = open(COUNT);
    outgoing.end(SMALL);
    await untilMetric('requests_running{size="small"} 1');
    outgoing.destroy();
    await untilIdle();
  });

  test('during the response', async () => {
    const { open, engine, untilIdle } = await startService();
    const { outgoing, response } = open(KEYS);
    outgoing.end(wideBody());
    await response;
    expect(engine.usage().heldBytes).toBeGreaterThan(0);
    outgoing.destroy();
    await untilIdle();
  });
});

test('a failure after the first batch breaks the connection', async () => {
  const { post, untilIdle, untilMetric } = await startService({}, (engine) => async (...args) => {
    const result = await engine.run(...args);
    function* batches() {
      yield* result.batches();
      throw new Error('The disk failed.');
    }
    return {
      fields: result.fields,
      statistics: result.statistics,
      batches,
      streams: () => result.streams(),
      release: () => result.release(),
    } as unknown as Result;
  });
  await expect(post(`${KEYS}&format=csv`, wideBody())).rejects.toMatchObject({ code: 'ECONNRESET' });
  expect(await post(KEYS, SMALL)).toMatchObject({ status: 500 });
  await untilIdle();
  await untilMetric('errors_total{code="internal"} 2');
});

describe('overload', () => {
  test('large uploads queue and are then refused, while small requests and probes pass', async () => {
    const service = await startService({ concurrency: '1', queue: '1' });
    const { post, get, untilMetric } = service;
    const running = startUpload(service);
    await untilMetric('requests_running{size="large"} 1');
    const waiting = startUpload(service).finish();
    await untilMetric('requests_waiting{size="large"} 1');

    const busy = { status: 503, code: 'unavailable', headers: { 'retry-after': '1' } };
    const chunked = { headers: { 'transfer-encoding': 'chunked' } };
    expect(await post(COUNT, wideBody())).toMatchObject(busy);
    expect(await post(COUNT, wideBody(), chunked)).toMatchObject(busy);
    for (const answer of [post(COUNT, SMALL), post(COUNT, SMALL, chunked), get('/readyz')])
      expect((await answer).status).toBe(200);

    expect((await running.finish()).text).toBe(WIDE_COUNT);
    expect((await waiting).text).toBe(WIDE_COUNT);
    await service.untilIdle();
  });

  test('a chunked upload that proves large keeps its first bytes while it waits', async () => {
    const service = await startService({ concurrency: '1' });
    const running = startUpload(service);
    await service.untilMetric('requests_running{size="large"} 1');
    const waiting = service.post(COUNT, wideBody(), { headers: { 'transfer-encoding': 'chunked' } });
    await service.untilMetric('requests_waiting{size="large"} 1');
    running.outgoing.destroy();
    expect((await waiting).text).toBe(WIDE_COUNT);
  });

  test('256 connections at once are all served', async () => {
    const { post } = await startService();
    const answers = await Promise.all(Array.from({ length: 256 }, () => post(COUNT, SMALL)));
    expect(new Set(answers.map(({ text }) => text))).toEqual(new Set(['count(*)\n3\n']));
  });
});

describe('time limits', () => {
  test('for a turn', async () => {
    const service = await startService({ concurrency: '1', 'queue-timeout': '100ms' });
    const running = startUpload(service);
    await service.untilMetric('requests_running{size="large"} 1');
    expect(await service.post(COUNT, wideBody())).toMatchObject({ status: 503 });
    expect((await running.finish()).text).toBe(WIDE_COUNT);
    await service.untilIdle();
  });

  test('for a stalled upload, large or small', async () => {
    const service = await startService({ 'idle-timeout': '200ms' });
    const small = service.open(COUNT, { headers: { 'content-length': 100 } });
    small.outgoing.flushHeaders();
    for (const { answer } of [small, startUpload(service)])
      expect(await answer()).toMatchObject({ status: 408, code: 'stalled' });
    await service.untilIdle();
  });

  test('for a stalled reader', async () => {
    const { open, untilIdle, untilMetric } = await startService({ 'idle-timeout': '500ms' });
    const { outgoing, answer } = open(KEYS);
    outgoing.end(wideBody());
    await untilMetric('errors_total{code="stalled"} 1');
    await untilIdle();
    await expect(answer()).rejects.toThrow();
  });

  test('for a runaway query', async () => {
    const { post, untilIdle } = await startService({ 'query-timeout': '100ms' }, endless);
    expect(await post(COUNT, SMALL)).toMatchObject({ code: 'timed_out' });
    await untilIdle();
  });
});

describe('closing', () => {
  test('admits nothing new, and finishes what runs', async () => {
    const service = await startService({ 'shutdown-timeout': '1m' });
    const running = startUpload(service);
    await service.untilMetric('requests_running{size="large"} 1');
    const closed = service.app.close();
    await service.until(async () => expect((await service.get('/readyz')).status).toBe(503));
    expect((await service.get('/healthz')).status).toBe(200);
    expect((await service.post(COUNT, SMALL)).status).toBe(503);
    expect((await running.finish()).text).toBe(WIDE_COUNT);
    await closed;
  });

  test('stops what outlasts its time limit', async () => {
    const service = await startService({ 'shutdown-timeout': '100ms' }, endless);
    const answer = service.post(COUNT, SMALL);
    await service.untilMetric('requests_running{size="small"} 1');
    await service.app.close();
    expect(await answer).toMatchObject({ status: 503 });
  });
});
