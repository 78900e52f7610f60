import assert from 'node:assert/strict';
import type { IncomingMessage } from 'node:http';
import { type RecordBatch, RecordBatchReader } from 'apache-arrow';
import { type ArrayData, batchMessage, END_OF_STREAM, schemaMessage } from '../../test/support/messages.ts';
import { TYPES } from '../../test/support/table.ts';

export const BATCH_ROWS = 65_536;
/** A prime. Multiplying row numbers by it, modulo their count, shuffles them. */
const SHUFFLE = 48_271_009;
const KEY_STEP = 1_000_003;

/**
 * Input whose every answer is known without computing it. `v` is each of `rows` numbers from `first` on, shuffled,
 * and `k` deals them out in turn to `groups` sparse keys. `groups` divides `rows`.
 */
export interface Series {
  readonly rows: number;
  readonly groups: number;
  readonly first?: number;
}

export function* streamOf({ rows, groups, first = 0 }: Series): Iterable<Uint8Array> {
  yield schemaMessage([
    { name: 'k', type: TYPES.int64 },
    { name: 'v', type: TYPES.float64 },
  ]);
  for (let done = 0, number = 0; done < rows; done += BATCH_ROWS) {
    const length = Math.min(BATCH_ROWS, rows - done);
    const [k, v] = [new Uint32Array(2 * length), new Float64Array(length)];
    for (let row = 0; row < length; row++, number = (number + SHUFFLE) % rows) {
      const key = (number % groups) * KEY_STEP;
      k[2 * row] = key;
      k[2 * row + 1] = key / 2 ** 32;
      v[row] = first + number;
    }
    yield batchMessage(length, [arrayOf(length, k), arrayOf(length, v)]);
  }
  yield END_OF_STREAM;
}

/** The same rows, in DuckDB's SQL. */
export function selectOf({ rows, groups, first = 0 }: Series): string {
  return `SELECT n % ${groups} * ${KEY_STEP} AS k, (${first} + n)::DOUBLE AS v
    FROM (SELECT range * ${SHUFFLE} % ${rows} AS n FROM range(${rows}))`;
}

export function arrayOf(length: number, ...buffers: ArrayBufferView[]): ArrayData {
  return {
    length,
    nulls: 0,
    buffers: [new Uint8Array(), ...buffers.map(({ buffer }) => new Uint8Array(buffer))],
  };
}

/** What each aggregate gives for `count` numbers that start at `least` and lie `step` apart. */
const ANSWERS = {
  'count(*)': (_, count) => count,
  'count(DISTINCT v)': (_, count) => count,
  'min(v)': (least) => least,
  'median(v)': (least, count, step) => least + (step * (count - 1)) / 2,
  'sum(v)': (least, count, step) => count * (least + (step * (count - 1)) / 2),
} satisfies Record<string, (least: number, count: number, step: number) => number>;

export type Aggregate = keyof typeof ANSWERS;

export function queryOf(aggregates: readonly Aggregate[], order = ''): string {
  return `SELECT k, ${aggregates.join(', ')} FROM input GROUP BY k ${order}`.trim();
}

export type Answer = Uint8Array | IncomingMessage;

export async function* batchesIn(answer: Answer): AsyncIterable<RecordBatch> {
  yield* answer instanceof Uint8Array ? RecordBatchReader.from(answer) : await RecordBatchReader.from(answer);
}

/** Throws unless every group is there once, with the right values. */
export async function check(series: Series, aggregates: readonly Aggregate[], answer: Answer): Promise<void> {
  const { rows, groups, first = 0 } = series;
  const seen = new Uint8Array(groups);
  for await (const batch of batchesIn(answer)) {
    const keys = Float64Array.from(batch.getChildAt(0)!.toArray(), (key) => Number(key) / KEY_STEP);
    for (const group of keys)
      if (seen[group]!++ !== 0) assert.fail(`Group ${group} is unknown, or came twice.`);
    for (const [i, aggregate] of aggregates.entries()) {
      const values = batch.getChildAt(i + 1)!.toArray();
      const wrong = keys.findIndex(
        (group, row) => Number(values[row]) !== ANSWERS[aggregate](first + group, rows / groups, groups),
      );
      assert.equal(wrong, -1, `${aggregate} of group ${keys[wrong]} is not ${values[wrong]}.`);
    }
  }
  assert.equal(seen.indexOf(0), -1, 'A group is missing.');
}
