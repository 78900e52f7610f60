import { spawn } from 'node:child_process';
import { getEventListeners, once } from 'node:events';
import { request } from 'node:http';
import { createInterface } from 'node:readline';
import { expect, onTestFinished, test, vi } from 'vitest';
import { createEngine } from '../../src/index.ts';
import { Arena } from '../../src/memory/arena.ts';
import { MAIN } from '../support/command.ts';
import { column, decodeResult, encodeTable, TYPES } from '../support/index.ts';
import { workers } from './workers.ts';

const ROWS = 40_000;
const SQL = 'SELECT k, count(*) GROUP BY k';
const BYTES = encodeTable(
  {
    k: column(
      TYPES.int64,
      Array.from({ length: ROWS }, (_, i) => i * 7919),
    ),
  },
  { batchRows: 1000 },
);
const RETRY = { code: 'unavailable', message: expect.stringContaining('try again') };

const until = (check) => vi.waitFor(check, { timeout: 30_000, interval: 5 });

async function open(options = {}) {
  const engine = await createEngine({ threads: 2, testing: { tiny: true }, ...options });
  onTestFinished(async () => {
    vi.restoreAllMocks();
    await engine.close();
    expect(workers.size).toBe(0);
  });
  const untilEmpty = () =>
    until(() => expect(engine.usage()).toMatchObject({ openQueries: 0, heldBytes: 0 }));
  async function expectRecovery() {
    await untilEmpty();
    expect(decodeResult(await engine.aggregate(BYTES, SQL)).rows).toHaveLength(ROWS);
    await untilEmpty();
  }
  return { engine, untilEmpty, expectRecovery };
}

/** Sends half of the input, and then nothing for ever. */
function stalling() {
  let onStall: (value?: unknown) => void;
  const stalled = new Promise((resolve) => {
    onStall = resolve;
  });
  async function* input() {
    yield BYTES.subarray(0, BYTES.length / 2);
    await new Promise(() => onStall());
  }
  return { input: input(), stalled };
}

/** Runs `kill` on the workers when Piscina next wakes one for a task. */
function onNextTask(kill) {
  const notify = Atomics.notify;
  vi.spyOn(Atomics, 'notify').mockImplementationOnce((...args) => {
    for (const worker of workers) kill(worker);
    return notify(...args);
  });
}

test('a worker that is killed while busy fails its query, and the next one runs', async () => {
  const { engine, expectRecovery } = await open();
  await expectRecovery();
  onNextTask((worker) => worker.terminate());
  await expect(engine.aggregate(BYTES, SQL)).rejects.toMatchObject(RETRY);
  await expectRecovery();
});

test('workers that are killed as they start strand no task', async () => {
  const { engine, expectRecovery } = await open();
  const kill = (worker) => worker.terminate();
  process.on('worker', kill);
  const outcomes = await Promise.allSettled([1, 2, 3].map(() => engine.aggregate(BYTES, SQL)));
  process.off('worker', kill);
  expect(outcomes).toMatchObject([1, 2, 3].map(() => ({ reason: RETRY })));
  await expectRecovery();
});

test.each([
  ['is killed', (worker) => worker.terminate()],
  ['crashes', (worker) => worker.emit('error', new Error('Out of heap'))],
])('an idle worker that %s costs no query, and no result that is being read', async (_, kill) => {
  const { engine, expectRecovery } = await open();
  const result = await engine.run(BYTES, SQL);
  kill([...workers][0]);
  await until(() => expect(workers.size).toBe(0));
  expect([...result.batches()].reduce((sum, { rows }) => sum + rows, 0)).toBe(ROWS);
  result.release();
  await expectRecovery();
});

test('a trap fails the queries in its arena, stalled ones too, and a new arena takes over', async () => {
  const { engine, expectRecovery } = await open({ memory: 2 ** 30, testing: {} });
  const { input, stalled } = stalling();
  const bystander = engine.aggregate(input, SQL).catch((error) => error);
  await stalled;
  // A small query runs on this thread, where its kernel can be made to trap.
  vi.spyOn(WebAssembly, 'Instance').mockImplementationOnce(function trap() {
    vi.restoreAllMocks();
    throw new WebAssembly.RuntimeError('unreachable');
  });
  await expect(engine.aggregate(BYTES, 'SELECT sum(k)')).rejects.toMatchObject(RETRY);
  expect(await bystander).toMatchObject(RETRY);
  await expectRecovery();
});

test('closing the engine fails the queries in flight', async () => {
  const { engine, untilEmpty } = await open();
  const { input, stalled } = stalling();
  const waiting = engine.aggregate(input, SQL);
  await stalled;
  const outcomes = Promise.allSettled([waiting, engine.aggregate(BYTES, SQL)]);
  await new Promise(setImmediate);
  await engine.close();
  const reason = { code: 'unavailable', message: expect.stringContaining('closed') };
  expect(await outcomes).toMatchObject([{ reason }, { reason }]);
  await untilEmpty();
});

test('an abort ends a query whose input has stalled', async () => {
  const { engine, expectRecovery } = await open();
  const { input, stalled } = stalling();
  const controller = new AbortController();
  const answer = engine.aggregate(input, SQL, { signal: controller.signal });
  await stalled;
  controller.abort();
  await expect(answer).rejects.toMatchObject({ code: 'cancelled' });
  expect(getEventListeners(controller.signal, 'abort')).toEqual([]);
  await expectRecovery();
});

test('queries that start together spread over the arenas of a large budget', async () => {
  const create = vi.spyOn(Arena, 'create');
  const { engine } = await open({ memory: 9 * 2 ** 30, testing: {} });
  async function* chunks() {
    yield BYTES;
  }
  await engine.aggregate(chunks(), SQL);
  await Promise.all([1, 2, 3, 4].map(() => engine.aggregate(BYTES, SQL)));
  expect(create).toHaveBeenCalledTimes(1);
  await Promise.all([1, 2, 3, 4].map(() => engine.aggregate(chunks(), SQL)));
  const gibibytes = create.mock.calls.map(([, bytes]) => Math.round(bytes / 2 ** 30));
  expect(gibibytes).toEqual([4, 4, 1]);
});

/** The real binary, under a shell's limits. */
async function serve(limits, ...flags) {
  const command = [process.execPath, MAIN, 'serve', '--port', '0', ...flags];
  const server = spawn('sh', ['-c', `${limits}; exec "$@"`, 'sh', ...command]);
  onTestFinished(() => void server.kill('SIGKILL'));
  const [line] = await once(createInterface(server.stdout), 'line');
  const [origin] = /http:[^"]+/.exec(line);
  const metrics = async () => (await fetch(`${origin}/metrics`)).text();
  const untilMetric = (text) => until(async () => expect(await metrics()).toContain(`\nswissagg_${text}\n`));
  return { server, origin, untilMetric };
}

test('a spill file that cannot grow gives 503, and the memory comes back', async () => {
  const { origin, untilMetric } = await serve('ulimit -f 2048', '--memory', '64MiB');
  const keys = Array.from({ length: 20_000 }, (_, i) => String(i).padEnd(4000, '.'));
  const body = encodeTable({ k: column(TYPES.string, keys) }, { batchRows: 500 });
  const url = `${origin}/v1/aggregate?by=k`;
  const response = await fetch(url, { method: 'POST', body });
  expect(response.headers.has('retry-after')).toBe(true);
  expect(await response.json()).toMatchObject({ status: 503, detail: expect.stringContaining('Make room') });
  await untilMetric('memory_held_bytes 0');
  expect((await fetch(url, { method: 'POST', body: BYTES })).status).toBe(200);
});

test('SIGTERM lets an upload finish, refuses new work, and exits with 0', async () => {
  const { server, origin, untilMetric } = await serve(':');
  const url = `${origin}/v1/aggregate?agg=count(*)&format=json`;
  const upload = request(url, { method: 'POST' });
  upload.write(BYTES.subarray(0, 1000));
  await untilMetric('open_queries 1');
  const exit = once(server, 'exit');
  server.kill('SIGTERM');
  await until(async () => expect((await fetch(`${origin}/readyz`)).status).toBe(503));
  expect((await fetch(url, { method: 'POST', body: BYTES })).status).toBe(503);
  const [response] = await once(upload.end(BYTES.subarray(1000)), 'response');
  expect(JSON.parse((await response.toArray()).join(''))).toEqual([{ 'count(*)': ROWS }]);
  expect(await exit).toEqual([0, null]);
});
