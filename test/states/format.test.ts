import { Null, Table, vectorFromArray } from 'apache-arrow';
import { describe, expect, test } from 'vitest';
import { SwissaggError } from '../../src/index.ts';
import {
  column,
  decodeResult,
  encodeTable,
  Random,
  randomColumn,
  sharedEngine,
  sortRows,
  TYPES,
} from '../support/index.ts';
import { CALLS, tableForCalls } from './calls.ts';
import {
  checksumOf,
  forgeState,
  readState,
  sealOf,
  splitStreams,
  stableHash,
  writeState,
} from './specification.ts';

const engine = await sharedEngine({ tiny: false });

test('checksums, seals and buckets are as specified, for keys of every type', async () => {
  const random = new Random(1);
  const shape = { nulls: 0.2, edges: 0.3, range: 'full' } as const;
  const table = Object.fromEntries(
    Object.entries(TYPES).map(([name, type]) => [name, randomColumn(random, type, 60, shape)]),
  );
  const bytes = await engine.partial(
    encodeTable(table, { garbage: true }),
    'SELECT *, count(*) GROUP BY ALL',
    { buckets: 5 },
  );
  const states = splitStreams(bytes).map(readState);
  expect(states.map(({ metadata }) => Number(metadata.rows))).toEqual([60, 0, 0, 0, 0]);
  for (const state of states) {
    const groups = String(state.rows.length);
    expect(state.metadata).toMatchObject({
      span: '60',
      groups,
      checksum: checksumOf(state),
      seal: sealOf(state),
    });
    for (const row of state.rows) {
      expect(((stableHash(state.fields.slice(0, -1), row) >> 32n) * 5n) >> 32n).toBe(
        BigInt(state.metadata.bucket),
      );
    }
  }
});

test.each([
  'SELECT max(nothing) AS nothing, sum(v)',
  'SELECT * EXCLUDE (nothing, p), count(*) GROUP BY ALL',
  'SELECT v + 1 AS p, count(*) GROUP BY v + 1 HAVING p > 0',
  'SELECT count(*) WHERE v = NULL OR p.x = nothing',
])('a state keeps the columns that its query names and does not read: %s', async (sql) => {
  const input = new Table({
    nothing: vectorFromArray([null], new Null()),
    p: vectorFromArray([{ x: 1 }]),
    v: vectorFromArray([1]),
  });
  const merged = await engine.merge(await engine.partial(input, sql));
  expect(decodeResult(merged)).toEqual(decodeResult(await engine.aggregate(input, sql)));
});

describe('a state', async () => {
  const SQL = 'SELECT k, sum(v) GROUP BY k';
  const keys = Array.from({ length: 20 }, (_, i) => `key ${i}`);
  const inputOf = (type) => encodeTable({ k: column(TYPES.string, keys), v: column(type, [...keys.keys()]) });
  const good = await engine.partial(inputOf(TYPES.int32), SQL);
  const state = readState(good);
  const withMetadata = (entries) => ({ ...state, metadata: { ...state.metadata, ...entries } });

  test('that another Arrow writer has rebatched merges the same', async () => {
    const rowsOf = async (bytes) => sortRows(decodeResult(await engine.merge(bytes)).rows);
    expect(await rowsOf(writeState(state))).toEqual(await rowsOf(good));
  });

  test.each([
    ['ends between batches', () => writeState({ ...state, rows: state.rows.slice(0, 14) }), 'cut short'],
    ['has a row too many', () => writeState({ ...state, rows: [...state.rows, state.rows[0]] }), 'altered'],
    [
      'has another value',
      () => writeState({ ...state, rows: state.rows.with(3, state.rows[3].with(0, 'x')) }),
      'checksum',
    ],
    ['has other metadata', () => writeState(withMetadata({ rows: '21' })), 'metadata has been altered'],
    ['is of a newer version', () => forgeState(withMetadata({ version: '2' })), 'version 2'],
    [
      'is of another query',
      () => engine.partial(inputOf(TYPES.int32), SQL.replace('sum', 'avg')),
      'another query',
    ],
    ['is of other types', () => engine.partial(inputOf(TYPES.int64), SQL), 'v int64'],
    [
      'has more rows in a group than its span',
      () => forgeState(withMetadata({ span: '0' })),
      'no aggregation gives',
    ],
    ['is plain Arrow', () => inputOf(TYPES.int32), 'not a state'],
  ])('that %s is refused, and changes nothing', async (_, make, message) => {
    const live = engine.open(SQL);
    await live.merge(good);
    const bad = await make();
    for (const states of [bad, Buffer.concat([good, bad]), Buffer.concat([bad, good])]) {
      await expect(live.merge(states)).rejects.toMatchObject({ code: 'invalid_state' });
    }
    await expect(engine.merge(Buffer.concat([good, bad]))).rejects.toThrow(message);
    expect(await live.size()).toMatchObject({ rows: 20, groups: 20 });
  });

  test('that is cut at any byte before its end marker is refused', async () => {
    for (let length = 0; length < good.length - 8; length++) {
      await expect(engine.merge(good.subarray(0, length))).rejects.toSatisfy(({ status }) => status < 500);
    }
  });
});

test('forged values give rows or a refusal, and never reach outside their memory', async () => {
  const rounds = Number(process.env.ROUNDS ?? 8);
  const random = new Random(7);
  const input = encodeTable(tableForCalls(random, 400, 3));
  const COUNTS = [
    0n,
    1n,
    -1n,
    2n,
    63n,
    64n,
    2n ** 31n,
    2n ** 32n + 1n,
    2n ** 40n,
    2n ** 63n - 1n,
    -(2n ** 63n),
  ];
  function mutate(value, others) {
    if (value === null || random.chance(0.15)) return random.pick([null, ...others]);
    if (typeof value === 'bigint') return random.pick([...COUNTS, value + 1n, value - 1n]);
    if (typeof value === 'number') return random.pick([Number.NaN, -Infinity, -1, 0, 1e308]);
    if (!(value instanceof Uint8Array)) return typeof value === 'boolean' ? !value : '';
    if (random.chance(0.3)) return value.subarray(0, random.below(value.length + 1));
    if (random.chance(0.2) || value.length === 0)
      return Buffer.concat([value, random.bytes(random.pick([1, 4, 16, 4096]))]);
    return value.with(random.below(value.length), random.pick([0, 1, 0x7f, 0xff, random.below(256)]));
  }

  const outcomes = new Set();
  for (let first = 0; first < CALLS.length; first += 3) {
    const sql = `SELECT g, ${CALLS.slice(first, first + 3)} GROUP BY g`;
    const good = await engine.partial(input, sql);
    for (let round = 0; round < rounds; round++) {
      const state = readState(good);
      const row = random.pick(state.rows);
      // A larger span lets larger counts in.
      state.metadata.span = random.pick([state.metadata.span, String(2 ** 50)]);
      if (random.chance(0.3)) row[1] = 2n ** 41n;
      for (let changes = random.between(1, 2); changes > 0; changes--) {
        const at = random.between(1, row.length - 1);
        const value = mutate(
          row[at],
          state.rows.map((other) => other[at]),
        );
        const { bits = 64, signed = true } = state.fields[at].type;
        row[at] = typeof value === 'bigint' ? (signed ? BigInt.asIntN : BigInt.asUintN)(bits, value) : value;
      }
      const forged = forgeState(state);
      const states = Buffer.concat(random.pick([[forged], [good, forged], [forged, good], [forged, forged]]));
      const outcome = await engine.merge(states).then(
        (rows) => decodeResult(rows) && 'rows',
        (error) =>
          error instanceof SwissaggError && error.status < 500
            ? error.code
            : expect.fail(`${sql}, round ${round}: ${error.cause ?? error}`),
      );
      outcomes.add(outcome);
    }
  }
  expect([...outcomes]).toEqual(expect.arrayContaining(['rows', 'invalid_state']));
});
