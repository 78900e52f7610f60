import { setTimeout } from 'node:timers/promises';
import { tableFromArrays, tableToIPC } from 'apache-arrow';
import { expect, test } from 'vitest';
import { createClient } from '../../src/client/index.ts';
import { Random } from '../support/index.ts';
import { scratchDirectory, spawnServer } from './server.ts';

const ROUNDS = Number(process.env.KILL_ROUNDS ?? 3);
const WRITERS = 4;

// Append i has a group of its own, and a row in each of some shared ones, which give compaction work.
const SQL = 'SELECT k, count(*) AS n GROUP BY k';
const sharedKeys = (i: number) => (i % 40 === 7 ? 200_000 : 2000);
const inputOf = (i: number) =>
  tableToIPC(
    tableFromArrays({
      k: Int32Array.from({ length: 1 + sharedKeys(i) }, (_, row) => (row === 0 ? i : -row)),
    }),
  );

async function connect(...args: Parameters<typeof spawnServer>) {
  const { url, stop } = await spawnServer(...args);
  const counts = createClient({ url, retries: 0 }).aggregation('counts');
  await counts.create({ sql: SQL });
  return { counts, stop };
}

/** The appends that the aggregation holds, each of which must be whole and there once. */
async function appendsIn(counts) {
  const table = await counts.resultToTable();
  const [keys, ns] = [table.getChild('k').toArray(), table.getChild('n').toArray()];
  const appends = [...keys.filter((k) => k >= 0)].sort((a, b) => a - b);
  const large = appends.filter((i) => sharedKeys(i) > 2000).length;
  const expected = (k) => (k >= 0 ? 1 : k >= -2000 ? appends.length : large);
  expect(keys.filter((k, row) => Number(ns[row]) !== expected(k))).toHaveLength(0);
  expect(keys.length - appends.length).toBe(appends.reduce((most, i) => Math.max(most, sharedKeys(i)), 0));
  return appends;
}

test('kill -9 during appends and their retries loses nothing and counts nothing twice', {
  timeout: 60_000 + ROUNDS * 20_000,
}, async () => {
  const flags = ['--data-dir', scratchDirectory()];
  const random = new Random(1);
  const answered = new Set<number>();
  const unanswered: number[] = [];
  let next = 0;

  for (let round = 0; ; round++) {
    const { counts, stop } = await connect(flags);
    const held = new Set(await appendsIn(counts));
    expect([...answered].filter((i) => !held.has(i))).toEqual([]);
    async function append(i: number) {
      const { repeated } = await counts.append(inputOf(i), { idempotencyKey: `append-${i}` });
      expect(repeated).toBe(held.has(i));
      answered.add(i);
    }
    if (round === ROUNDS) {
      await Promise.all(unanswered.map(append));
      expect(await appendsIn(counts)).toEqual([...Array(next).keys()]);
      expect(next).toBeGreaterThan(ROUNDS * WRITERS);
      return;
    }

    // One retry is of an append that was answered, as if the answer had been lost.
    const retries = [...unanswered.splice(0), ...[...answered].slice(-1)];
    const enough = answered.size + random.between(1, 40);
    const writers = Array.from({ length: WRITERS }, async () => {
      for (let isAlive = true; isAlive; ) {
        const i = retries.pop() ?? next++;
        await append(i).catch((error) => {
          if (error.code !== 'unavailable') throw error;
          if (!answered.has(i)) unanswered.push(i);
          isAlive = false;
        });
      }
    });
    const running = Promise.all(writers);
    while (answered.size < enough) await Promise.race([running, setTimeout(random.between(1, 10))]);
    await stop('SIGKILL');
    await running;
    unanswered.push(...retries.filter((i) => !answered.has(i)));
  }
});

test('a disk that takes no more gives a clear error and loses nothing', async () => {
  const flags = ['--data-dir', scratchDirectory()];
  const full = await connect(flags, { fileBlocks: '4000' });
  const answered = [];
  const refused = [];
  for (let i = 0; i < 30; i++) {
    await full.counts.append(inputOf(i), { idempotencyKey: `${i}` }).then(
      () => answered.push(i),
      (error) => {
        expect(error).toMatchObject({
          code: 'storage_failed',
          status: 507,
          message: expect.stringContaining('disk is full'),
        });
        refused.push(i);
      },
    );
  }
  expect(refused).toContain(7);
  expect(answered.at(-1)).toBeGreaterThan(7);
  expect(await appendsIn(full.counts)).toEqual(answered);
  expect(await full.stop('SIGTERM')).toBe(0);

  const { counts } = await connect(flags);
  for (const i of refused) await counts.append(inputOf(i), { idempotencyKey: `${i}` });
  expect(await appendsIn(counts)).toHaveLength(30);
});
