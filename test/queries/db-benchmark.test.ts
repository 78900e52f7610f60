import { describe, test } from 'vitest';
import {
  column,
  expectSameAsDuckDB,
  type Layout,
  Random,
  type Table,
  TYPES,
  type Value,
} from '../support/index.ts';

const ROWS = 6000;

const QUESTIONS = [
  'SELECT id1, sum(v1) AS v1 FROM input GROUP BY id1',
  'SELECT id1, id2, sum(v1) AS v1 FROM input GROUP BY id1, id2',
  'SELECT id3, sum(v1) AS v1, mean(v3) AS v3 FROM input GROUP BY id3',
  'SELECT id4, mean(v1) AS v1, mean(v2) AS v2, mean(v3) AS v3 FROM input GROUP BY id4',
  'SELECT id6, sum(v1) AS v1, sum(v2) AS v2, sum(v3) AS v3 FROM input GROUP BY id6',
  'SELECT id4, id5, quantile_cont(v3, 0.5) AS median_v3, stddev(v3) AS sd_v3 FROM input GROUP BY id4, id5',
  'SELECT id3, max(v1)-min(v2) AS range_v1_v2 FROM input GROUP BY id3',
  'SELECT id6, max(v3, 2) AS largest2_v3 FROM input WHERE v3 IS NOT NULL GROUP BY id6',
  'SELECT id2, id4, pow(corr(v1, v2), 2) AS r2 FROM input GROUP BY id2, id4',
  'SELECT id1, id2, id3, id4, id5, id6, sum(v3) AS v3, count(*) AS count FROM input GROUP BY id1, id2, id3, id4, id5, id6',
];

/** Four keys of `k` values, two of `ROWS / k`, and three measures. */
function tableOf(k: number, nulls: number, layout: Layout): Table {
  const random = new Random(k);
  const draw = (value: () => Value) =>
    Array.from({ length: ROWS }, () => (random.chance(nulls) ? null : value()));
  const numbers = (most: number) =>
    column(
      TYPES.int32,
      draw(() => random.between(1, most)),
    );
  const labels = (most: number, digits: number) =>
    column(
      TYPES.string,
      draw(() => `id${String(random.between(1, most)).padStart(digits, '0')}`),
      layout,
    );
  return {
    id1: labels(k, 3),
    id2: labels(k, 3),
    id3: labels(ROWS / k, 10),
    id4: numbers(k),
    id5: numbers(k),
    id6: numbers(ROWS / k),
    v1: numbers(5),
    v2: numbers(15),
    v3: column(
      TYPES.float64,
      draw(() => random.below(1e8) / 1e6),
    ),
  };
}

describe.each([
  ['plain keys', tableOf(20, 0, 'plain')],
  ['dictionaries and nulls', tableOf(4, 0.05, 'dictionary')],
])("db-benchmark's questions, with %s", (_, table) => {
  test.each(QUESTIONS)('%s', async (sql) => {
    await expectSameAsDuckDB(table, sql, { batchRows: 2500 });
  });
});
