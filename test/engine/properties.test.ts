import { describe, expect, test } from 'vitest';
import { TUNING_CHOICES } from '../../src/core/query.ts';
import type { DataType } from '../../src/core/types.ts';
import {
  type Check,
  type Column,
  type ColumnShape,
  column,
  concatTables,
  edgeValues,
  expectSameAsDuckDB,
  LAYOUTS,
  Random,
  randomColumn,
  rowsOf,
  sharedEngine,
  statisticsOf,
  type Table,
  TYPES,
  type Value,
} from '../support/index.ts';

/** More can be asked for, to search for longer. */
const SEEDS = Number(process.env.SEEDS ?? 30);
const ROWS = 4000;

const sequence = (type: DataType, value: (row: number) => Value, rows = ROWS): Column =>
  column(
    type,
    Array.from({ length: rows }, (_, row) => value(row)),
  );

/** Keys `k0`, `k1` and so on beside the row number, whose sum and first value show any row in the wrong group. */
function keyed(...keys: Column[]) {
  const named = Object.fromEntries(keys.map((key, position) => [`k${position}`, key]));
  const names = Object.keys(named);
  return {
    table: { ...named, n: sequence(TYPES.int32, (row) => row, keys[0]!.values.length) },
    sql: `SELECT ${names}, count(*), sum(n), first(n) FROM input GROUP BY ${names}`,
  };
}

/** Checks the answer, and gives the statistics of the same query. */
async function check({ table, sql }: { table: Table; sql: string }, how: Check = {}) {
  const settings = { batchRows: 500, garbage: true, ...how };
  await expectSameAsDuckDB(table, sql, settings);
  return statisticsOf(table, sql, settings);
}

const sparse = (code: number) => BigInt.asIntN(64, BigInt(code) * 0x9e3779b97f4a7c15n);
const longText = (code: number) => `${'a rather long key '.repeat(5)}${code}`;

const large = keyed(sequence(TYPES.string, (row) => longText((row * 7919) % 20_011), 80_000));

describe('a key of every type', () => {
  test.each(Object.entries(TYPES))('%s', async (_, type) => {
    const random = new Random(1);
    const shape = { nulls: 0.1, cardinality: 400, edges: 0.3, range: 'full' } as const;
    const { table, sql } = keyed(randomColumn(random, type, 1500, shape));
    const holdsBytes = /string|binary/i.test(type.kind);
    for (const key_mode of holdsBytes ? TUNING_CHOICES.key_mode : (['auto', 'normalized'] as const)) {
      const options = { key_mode, partial: random.pick(TUNING_CHOICES.partial) };
      const { fields } = await expectSameAsDuckDB(table, sql, { options, batchRows: 333, garbage: true });
      expect(fields[0]!.type).toEqual(type);
    }
  });
});

describe('each key mode is reached', () => {
  const small = sequence(TYPES.int32, (row) => (row * 7) % 10);
  const labels = sequence(TYPES.string, (row) => longText(row % 10));

  test.each([
    ['a small range', 'direct', [small]],
    ['booleans', 'direct', [sequence(TYPES.boolean, (row) => (row % 3 ? row % 2 === 0 : null))]],
    ['sparse integers', 'normalized', [sequence(TYPES.int64, (row) => sparse(row % 50))]],
    [
      'short strings beside integers',
      'normalized',
      [sequence(TYPES.string, (row) => `id${row % 50}`), small],
    ],
    ['long strings', 'serialized', [labels]],
  ])('%s: %s', async (_, mode, keys) => {
    expect((await check(keyed(...keys))).keyModes).toContain(mode);
  });

  test('a dictionary of long strings: direct, though each batch numbers them anew', async () => {
    const key = {
      ...sequence(TYPES.string, (row) => longText(row % 7), 3 * ROWS),
      layout: 'dictionary',
    } as const;
    expect((await check(keyed(key), { batchRows: ROWS + 1000 })).keyModes).toContain('direct');
  });

  test.each([
    ['normalized', small],
    ['serialized', sequence(TYPES.string, (row) => `id${row % 10}`)],
  ] as const)('key_mode=%s allows nothing more specialised', async (key_mode, key) => {
    expect((await check(keyed(key), { options: { key_mode } })).keyModes).toEqual([key_mode]);
  });
});

describe.each([1, 2, 16])('on %i threads', (threads) => {
  const few = keyed(sequence(TYPES.int64, (row) => sparse(row % 5)));
  const unique = keyed(sequence(TYPES.int64, sparse));
  const skewed = keyed(sequence(TYPES.int64, (row) => sparse(row % 4 ? 0 : row), 5 * ROWS));
  const ungrouped = {
    table: few.table,
    sql: 'SELECT count(*), sum(n), min(k0), first(n), median(n) FROM input',
  };

  test.each([
    ['no keys', 'cascade', ungrouped, {}],
    ['few keys', 'partial', few, {}],
    ['one frequent key among rare ones', 'hybrid', skewed, {}],
    ['unique keys', 'partitioned', unique, {}],
    ['few keys with partial=off', 'partitioned', few, { partial: 'off' }],
    ['unique keys with partial=on', 'partial', unique, { partial: 'on' }],
  ] as const)('%s reach the strategy %s', async (_, strategy, query, options) => {
    expect((await check(query, { threads, options })).strategies).toContain(strategy);
  });

  const late = (early: (row: number) => Value, then: (row: number) => Value) => (row: number) =>
    row < ROWS * 0.75 || row % 2 ? early(row) : then(row);
  const digit = (row: number) => row % 10;
  const short = (row: number) => `k${row % 10}`;

  test.each([
    ['a range that widens', TYPES.int64, late(digit, (row) => sparse(row % 99)), ['direct', 'normalized']],
    ['a range that creeps', TYPES.int32, (row: number) => -(row >> 3), []],
    [
      'strings that grow long',
      TYPES.string,
      late(short, (row) => longText(row % 7)),
      ['normalized', 'serialized'],
    ],
    [
      'strings that grow a byte at a time',
      TYPES.string,
      (row: number) => 'x'.repeat(row % (1 + (row >> 6))),
      [],
    ],
    ['integers with late nulls', TYPES.int32, late(digit, () => null), []],
    ['strings with late nulls', TYPES.string, late(short, (row) => (row % 4 ? null : '')), []],
    ['nulls before any value', TYPES.int64, late(() => null, digit), []],
    ['few keys, then many', TYPES.int64, late((row) => sparse(row % 10), sparse), []],
    ['many keys, then few', TYPES.int64, (row: number) => sparse(row < ROWS / 2 ? row : row % 10), []],
  ])('groups survive %s', async (_, type, value, modes) => {
    const query = keyed(sequence(type, value));
    const { keyModes } = await check(query, { threads });
    // With more lanes than one, some may see only the late rows.
    if (threads === 1) expect(keyModes).toEqual(expect.arrayContaining(modes));
    if (threads !== 2) return;
    for (const partial of ['on', 'off'] as const) await check(query, { options: { partial } });
  });
});

describe.each([1, 2])('long input on %i threads', (threads) => {
  const rows = 3 * ROWS;
  const n = sequence(TYPES.int32, (row) => (row % 11 ? row : null), rows);

  test.each([
    ['few integers', TYPES.int32, (row: number) => row % 4],
    ['few strings', TYPES.string, (row: number) => (row % 5 ? `k${row % 3}` : null)],
    ['long strings', TYPES.string, (row: number) => longText(row % 2)],
    [
      'keys that outgrow the table',
      TYPES.int64,
      (row: number) => (row < rows / 2 ? row % 3 : sparse(row % 900)),
    ],
    ['late nulls', TYPES.int32, (row: number) => (row < rows - 100 ? row % 3 : null)],
  ])('grouping sets share one scan of %s', async (_, type, value) => {
    const table = {
      a: sequence(type, value, rows),
      b: sequence(TYPES.int8, (row) => row % 2, rows),
      n,
      place: sequence(TYPES.int32, (row) => row, rows),
    };
    for (const sets of ['CUBE (a, b)', 'GROUPING SETS (a, b, b)']) {
      const sql = `SELECT a, b, grouping(a, b), count(*), count(n), sum(n), last(n) FROM input GROUP BY ${sets}`;
      // DuckDB's `last` loses the order of the input in the coarser sets.
      const duckdbSql = sql.replace('last(n)', 'last(n ORDER BY place)');
      for (const tiny of [true, false])
        await expectSameAsDuckDB(table, sql, { duckdbSql, threads, tiny, batchRows: 900 });
    }
  });

  test.each(['int8', 'uint8', 'int16', 'uint16', 'int32', 'uint32', 'int64', 'boolean'] as const)(
    'each place in a block of %s rows is read, with and without a filter',
    async (name) => {
      const v = randomColumn(new Random(4), TYPES[name], 1003, { nulls: 0.2, range: 'full' });
      const table = { place: sequence(TYPES.int32, (row) => row % 7, 1003), v };
      for (const filter of ['', 'WHERE place <> 3']) {
        const sql = `SELECT place, min(v), max(v), count(v), last(v) FROM input ${filter} GROUP BY place`;
        await expectSameAsDuckDB(table, sql, { threads, garbage: true });
      }
    },
  );
});

describe('DISTINCT in two stages', () => {
  const random = new Random(5);
  const table = {
    k: randomColumn(random, TYPES.int32, ROWS, { nulls: 0.1, cardinality: 5 }),
    s: randomColumn(random, TYPES.string, ROWS, { nulls: 0.1, cardinality: 700, maxLength: 60 }),
    x: randomColumn(random, TYPES.float64, ROWS, { nulls: 0.1, cardinality: 300, range: 'small' }),
  };

  test.each([
    'count(DISTINCT s) FROM input',
    'count(DISTINCT x), sum(DISTINCT x), median(DISTINCT x), count(*), min(s) FROM input',
    'count(DISTINCT s), count(*) + 1, max(x) FROM input WHERE k IS NULL AND k IS NOT NULL',
    'k, count(DISTINCT s), count(x) FILTER (WHERE x > 0), max(s) FROM input GROUP BY k HAVING count(*) > 9',
    's, count(DISTINCT s), count(*) FROM input GROUP BY s ORDER BY 3 DESC, 1 LIMIT 7',
  ])('SELECT %s', async (query) => {
    const { rows, strategies } = await check({ table, sql: `SELECT ${query}` });
    expect(rows).toBe(ROWS);
    // A query without keys would have taken only the cascade.
    expect(strategies).not.toContain('cascade');
  });
});

test('a dictionary too long for the usual direct table gets a larger one', async () => {
  const key = {
    ...sequence(TYPES.string, (row) => `k${row % 2000}`, 3 * ROWS),
    layout: 'dictionary',
  } as const;
  expect((await check(keyed(key), { threads: 1, batchRows: Infinity })).keyModes).toEqual(['direct']);
});

test('values that are kept for many groups go straight to the partitions', async () => {
  const rows = 600_000;
  const table = {
    k: sequence(TYPES.int32, (row) => row % 500, rows),
    v: sequence(TYPES.float64, (row) => row, rows),
  };
  const sql = 'SELECT k, median(v) FROM input GROUP BY k';
  const { strategies } = await check({ table, sql }, { threads: 1, tiny: false, batchRows: 50_000 });
  expect(strategies).toEqual(['partial', 'partitioned']);
});

describe('random tables, queries and options', () => {
  const { null: _, ...VALUED } = TYPES;
  const KEY_TYPES = [
    ...Object.values(TYPES),
    ...Array(6).fill([TYPES.string, TYPES.int32, TYPES.int64]).flat(),
  ];
  const ARGUMENT_TYPES = Object.values(VALUED).filter((type) => type !== TYPES.decimal256);

  /** Up to three stretches of rows, each with its own nulls, cardinality, range and lengths. */
  function randomTable(random: Random, keys: number, args: number): Table {
    const columns = [
      ...Array.from({ length: keys }, (_, at) => [`k${at}`, random.pick(KEY_TYPES)] as const),
      ...Array.from({ length: args }, (_, at) => [`v${at}`, random.pick(ARGUMENT_TYPES)] as const),
    ].map(([name, type]) => ({ name, type, layout: random.chance(0.5) ? 'plain' : random.pick(LAYOUTS) }));

    const stretch = (): Table => {
      const rows = random.pick([0, 1, 9, 300, 1000, 2500]);
      return Object.fromEntries(
        columns.map(({ name, type, layout }) => {
          const shape: ColumnShape = {
            layout,
            nulls: random.pick([0, 0, 0, 0.02, 0.5, 1]),
            cardinality: random.pick([1, 3, 20, 300, undefined]),
            maxLength: random.pick([2, 7, 15, 60]),
            // Sums must fit.
            range: random.pick(
              name.startsWith('k') ? ['small', 'small', 'moderate', 'full'] : ['small', 'moderate'],
            ),
            edges: name.startsWith('k') ? random.pick([0, 0, 0.2]) : 0,
          };
          return [name, randomColumn(random, type, rows, shape)];
        }),
      );
    };
    return concatTables(...Array.from({ length: random.between(1, 3) }, stretch));
  }

  function randomAggregate(random: Random, name: string, { kind }: DataType) {
    const numeric = ['integer', 'float', 'decimal'].includes(kind) ? ['sum', 'avg', 'median'] : [];
    return `${random.pick(['count', 'min', 'max', 'first', ...numeric, ...numeric])}(${name})`;
  }

  test.each(Array.from({ length: SEEDS }, (_, seed) => seed))('seed %i', async (seed) => {
    const random = new Random(seed);
    const table = randomTable(random, random.pick([0, 1, 1, 1, 2, 2, 3, 6, 11]), random.between(1, 4));
    const keys = Object.keys(table).filter((name) => name.startsWith('k'));
    const aggregates = Object.entries(table)
      .filter(([name]) => !keys.includes(name))
      .map(([name, { type }]) => randomAggregate(random, name, type));
    const sql = `SELECT ${[...keys, 'count(*)', ...aggregates]} FROM input GROUP BY ALL`;

    await expectSameAsDuckDB(table, sql, {
      // Our medians are always float64.
      duckdbSql: sql.replace(/median\((\w+)\)/g, 'median($1::DOUBLE)'),
      threads: random.pick([1, 2, 2, 16]),
      tiny: random.chance(0.8),
      batchRows: random.pick([Infinity, 1000, 64, [1, 0, 7, 513]]),
      garbage: true,
      options: Object.fromEntries(
        Object.entries(TUNING_CHOICES).map(([name, values]) => [name, random.pick(values)]),
      ),
    });
  });
});

describe.each(TUNING_CHOICES.partial)('unusual sizes, with partial=%s', (partial) => {
  const options = { partial };

  test('keys longer than a page, that differ only in their last byte', async () => {
    const lengths = [1, 16_383, 16_384, 70_000];
    const key = sequence(TYPES.string, (row) => `${'x'.repeat(lengths[row % 4]!)}${row % 7}`, 300);
    expect((await check(keyed(key), { options })).groups).toBe(28);
  });

  test('more nullable keys than a word has bits', async () => {
    const types = [TYPES.boolean, TYPES.int8, TYPES.string];
    const keys = Array.from({ length: 70 }, (_, position) => {
      const type = types[position % 3]!;
      return sequence(type, (row) => (row % 71 === position ? null : edgeValues(type)[0]!), 500);
    });
    expect((await check(keyed(...keys), { options })).groups).toBe(71);
  });

  test('enough rows for partitions to be folded mid-stream', async () => {
    await expectSameAsDuckDB(large.table, large.sql, { options, batchRows: 9000 });
  });
});

test('queries that run at once share kernels and memory, but no groups', async () => {
  const queries = Array.from({ length: 12 }, (_, at) =>
    keyed(sequence(TYPES.string, (row) => `${at} `.repeat(at) + (row % 3 ** at))),
  );
  await Promise.all(queries.map(({ table, sql }) => expectSameAsDuckDB(table, sql, { batchRows: 200 })));
  expect((await sharedEngine()).usage().openQueries).toBe(0);
});

describe('every combination of options', () => {
  const random = new Random(2);
  const query = keyed(
    randomColumn(random, TYPES.string, 2000, { nulls: 0.05, cardinality: 40, maxLength: 5 }),
    randomColumn(random, TYPES.int64, 2000, { cardinality: 30 }),
  );
  const combinations = Object.entries(TUNING_CHOICES).reduce(
    (all, [name, values]) => all.flatMap((options) => values.map((value) => ({ ...options, [name]: value }))),
    [{}],
  );

  test.each(combinations)('%o', async (options) => {
    await expectSameAsDuckDB(query.table, query.sql, { options, batchRows: 700 });
  });
});

describe.each(TUNING_CHOICES.key_mode)('keys that are easy to confuse, with key_mode=%s', (key_mode) => {
  const COPIES = 200;

  /** The values many times over, so that they meet across batches and lanes. */
  async function countsOf(type: DataType, values: Value[], partial: 'on' | 'off') {
    const k = sequence(type, (row) => values[row % values.length] as Value, values.length * COPIES);
    const run = { options: { key_mode, partial }, batchRows: 7, garbage: true };
    const rows = await rowsOf({ k }, 'SELECT k, count(*) FROM input GROUP BY k', run);
    return rows.map(([key, count]) => [key, Number(count) / COPIES]);
  }

  const nan = Number.NaN;
  const instant = 1_700_000_000_000_000_001n;
  const floats = [TYPES.float16, TYPES.float32, TYPES.float64];

  // biome-ignore format: one case a line
  const cases: [string, DataType[], Value[], Value[][]][] = [
    ['both zeros', floats, [-0, 2.5, 0], [[0, 2], [2.5, 1]]],
    ['NaNs with different bits', floats, [nan, nan, nan], [[nan, 3]]],
    ['null, zero and all ones', [TYPES.int8, TYPES.int64, TYPES.decimal128], [null, 0, -1, null], [[-1n, 1], [0n, 1], [null, 2]]],
    ['null and strings like it', [TYPES.string], ['', null, 'null'], [['', 1], ['null', 1], [null, 1]]],
    ['trailing zero bytes', [TYPES.string], ['a', 'a\0', 'a\0\0'], [['a', 1], ['a\0', 1], ['a\0\0', 1]]],
    ['adjacent nanoseconds', [TYPES.timestampNs], [instant, instant + 1n], [[instant, 1], [instant + 1n, 1]]],
  ];

  test.each(cases)('%s', async (_, types, values, expected) => {
    for (const type of types) {
      for (const partial of ['on', 'off'] as const)
        expect(await countsOf(type, values, partial)).toEqual(expected);
    }
  });

  test('strings that differ only in where one ends and the next begins', async () => {
    const whole = 'abcdefgh'.repeat(4);
    const halves = [(row: number) => whole.slice(0, row % 33), (row: number) => whole.slice(row % 33)];
    const { groups } = await check(keyed(...halves.map((half) => sequence(TYPES.string, half))), {
      options: { key_mode },
    });
    expect(groups).toBe(33);
  });

  test.each([TYPES.int64, TYPES.float64, TYPES.string])(
    'nulls over different bytes, as tables grow: $kind',
    async (type) => {
      const isSpecial = (row: number) => row % (ROWS / 100) === 0;
      const others = randomColumn(new Random(3), type, ROWS).values;
      const table = {
        a: sequence(TYPES.int32, (row) => (isSpecial(row) ? 7 : 100 + row)),
        b: sequence(type, (row) => (isSpecial(row) ? null : (others[row] as Value))),
      };
      const rows = await rowsOf(table, 'SELECT a, b, count(*) FROM input GROUP BY a, b', {
        options: { key_mode },
        batchRows: 300,
        garbage: true,
      });
      expect([rows[0], rows.length]).toEqual([[7n, null, 100n], ROWS - 99]);
    },
  );
});
