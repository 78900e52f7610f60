import { expect, test } from 'vitest';
import { createClient } from '../../src/client/index.ts';
import { AGGREGATE_FUNCTIONS } from '../../src/sql/aggregates.ts';
import { planQuery } from '../../src/sql/index.ts';
import { spawnServer } from '../store/server.ts';
import {
  decodeResult,
  encodeTable,
  firstDifference,
  LAYOUTS,
  Random,
  resultOf,
  sharedEngine,
  sliceTable,
} from '../support/index.ts';
import { CALLS, tableForCalls } from './calls.ts';

const SEEDS = Number(process.env.SEEDS ?? 1);
const CALLS_AT_ONCE = 8;
const GROUPINGS = ['k GROUP BY k', 'k, g GROUP BY ROLLUP (g, k)', '1', 'g WHERE i > 0 GROUP BY g'];

test('the calls cover every aggregate', () => {
  const fields = Object.entries(tableForCalls(new Random(1), 0, 1)).map(([name, { type }]) => ({
    name,
    type,
  }));
  const covered = planQuery(`SELECT ${CALLS}`, fields).aggregates.map(({ name }) => name);
  const missing = AGGREGATE_FUNCTIONS.filter((name) => !covered.includes(name));
  // What is left must be aliases, which resolve to names that are covered.
  const resolves = (name: string) =>
    ['i', 'b', 'i, 0.5'].some((args) => {
      try {
        return covered.includes(planQuery(`SELECT ${name}(${args})`, fields).aggregates[0]!.name);
      } catch {
        return false;
      }
    });
  expect(missing.filter((name) => !resolves(name))).toEqual([]);
});

test('input that is split at random and merged in a random tree, here and in another process, gives one answer', async () => {
  const { url } = await spawnServer(['--threads', '1']);
  const places = [createClient({ url }), await sharedEngine()];

  for (let seed = 0; seed < SEEDS * Math.ceil(CALLS.length / CALLS_AT_ONCE); seed++) {
    const random = new Random(seed);
    const calls = Array.from(
      { length: CALLS_AT_ONCE },
      (_, i) => CALLS[(seed * CALLS_AT_ONCE + i) % CALLS.length],
    );
    const sql = `SELECT ${calls}, ${random.pick(GROUPINGS)}`;
    const rows = random.between(200, 1500);
    const table = tableForCalls(random, rows, random.pick([3, 300]));
    const options = () => ({
      buckets: random.pick([undefined, undefined, 1, 7]),
      key_mode: random.pick(['auto', 'serialized']),
    });

    async function stateOf(from: number, to: number, depth: number): Promise<Uint8Array> {
      if (depth === 0 || random.chance(0.2)) {
        const part = sliceTable(table, from, to);
        const relaid = { ...part, k: { ...part.k!, layout: random.pick(LAYOUTS) } };
        const input = encodeTable(Object.fromEntries(random.shuffled(Object.entries(relaid))), {
          garbage: true,
        });
        return random.pick(places).partial(input, sql, options());
      }
      const cuts = Array.from({ length: random.between(1, 2) }, () =>
        random.pick([from, random.between(from, to), random.between(from, to)]),
      );
      const ends = [from, ...cuts.sort((a, b) => a - b), to];
      const states = [];
      for (let i = 1; i < ends.length; i++) states.push(await stateOf(ends[i - 1]!, ends[i]!, depth - 1));
      return random.pick(places).merge(Buffer.concat(states), { ...options(), emit: 'state' });
    }

    const states = [await stateOf(0, rows >> 1, 2), await stateOf(rows >> 1, rows, 1)];
    const merged = await places[seed % 2]!.merge(Buffer.concat(states));
    const difference = firstDifference(decodeResult(merged), await resultOf(table, sql), { tolerance: 1e-7 });
    expect(difference, `seed ${seed}: ${sql}`).toBeUndefined();
  }
});
