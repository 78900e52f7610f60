import assert from 'node:assert/strict';
import { type ArrayData, batchMessage, END_OF_STREAM, schemaMessage } from '../../test/support/messages.ts';
import { Random } from '../../test/support/random.ts';
import { TYPES } from '../../test/support/table.ts';
import { type Answer, arrayOf, BATCH_ROWS, batchesIn } from '../served/series.ts';

const K = 100;
const IDS = ['id1', 'id2', 'id3', 'id4', 'id5', 'id6'];

/** db-benchmark's q10, on rows that are made as they are sent. Two rows with equal keys are all but impossible. */
export class TenthQuestion {
  readonly sql = `SELECT ${IDS}, sum(v3), count(*) FROM input GROUP BY ${IDS}`;
  private readonly rows: number;
  private readonly random = new Random(1);
  /** For each key, the sum of its number times v3. Values that land in a wrong group change it. */
  private readonly weighted = IDS.map(() => 0n);

  constructor(rows: number) {
    this.rows = rows;
  }

  *stream(): Iterable<Uint8Array> {
    const ids = IDS.map((name, i) => ({ name, type: i < 3 ? TYPES.string : TYPES.int32 }));
    yield schemaMessage([...ids, { name: 'v3', type: TYPES.float64 }]);
    for (let done = 0; done < this.rows; done += BATCH_ROWS) {
      const length = Math.min(BATCH_ROWS, this.rows - done);
      const v3 = Float64Array.from(this.draw(length, K));
      const arrays = IDS.map((_, i) => {
        const isWide = i % 3 === 2;
        const numbers = this.draw(length, isWide ? this.rows / K : K);
        this.weighted[i]! += dot(numbers, v3);
        return i < 3 ? labels(numbers, isWide ? 10 : 3) : arrayOf(length, numbers);
      });
      yield batchMessage(length, [...arrays, arrayOf(length, v3)]);
    }
    yield END_OF_STREAM;
  }

  async check(answer: Answer): Promise<void> {
    const weighted = IDS.map(() => 0n);
    let rows = 0;
    for await (const { data, numRows } of batchesIn(answer)) {
      const [sums, counts] = data.children.slice(IDS.length).map(({ values }) => values.subarray(0, numRows));
      assert.ok(counts.every((count: bigint) => count === 1n));
      rows += numRows;
      for (const [i, { values, valueOffsets }] of data.children.slice(0, IDS.length).entries()) {
        weighted[i]! += dot(i < 3 ? numbersIn(values, valueOffsets[1], numRows) : values, sums);
      }
    }
    assert.deepEqual({ rows, weighted }, { rows: this.rows, weighted: this.weighted });
  }

  private draw(length: number, most: number): Int32Array {
    const numbers = new Int32Array(length);
    for (let row = 0; row < length; row++) numbers[row] = 1 + this.random.below(most);
    return numbers;
  }
}

function dot(numbers: Int32Array, weights: Float64Array): bigint {
  let sum = 0;
  for (let row = 0; row < weights.length; row++) sum += numbers[row]! * weights[row]!;
  return BigInt(sum);
}

const ZERO = '0'.charCodeAt(0);

/** Such as `id007`. */
function labels(numbers: Int32Array, digits: number): ArrayData {
  const width = 2 + digits;
  const offsets = new Int32Array(numbers.length + 1);
  const text = Buffer.allocUnsafeSlow(numbers.length * width).fill('id'.padEnd(width, '0'));
  for (let row = 0; row < numbers.length; row++) {
    offsets[row + 1] = (row + 1) * width;
    for (let rest = numbers[row]!, at = offsets[row + 1]!; rest > 0; rest = (rest / 10) | 0) {
      text[--at] = ZERO + (rest % 10);
    }
  }
  return arrayOf(numbers.length, offsets, text);
}

function numbersIn(text: Uint8Array, width: number, rows: number): Int32Array {
  const numbers = new Int32Array(rows);
  for (let row = 0; row < rows; row++) {
    for (let at = row * width + 2; at < (row + 1) * width; at++) {
      numbers[row] = numbers[row]! * 10 + text[at]! - ZERO;
    }
  }
  return numbers;
}
