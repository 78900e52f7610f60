import { closeSync, mkdtempSync, openSync, readFileSync, rmSync, writeSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { expect, test } from 'vitest';
import { sortRows } from '../support/compare.ts';
import { decodeResult } from '../support/decode.ts';
import { rowsOf, sharedEngine } from '../support/engine.ts';
import { TYPES } from '../support/table.ts';
import { FIXTURES, fixturePath } from './fixtures.ts';
import { batchOf, CODED, delta, entries, indices, join, NO_NULLS, schemaOf } from './streams.ts';

const COUNTS = 'SELECT k, count(*) GROUP BY 1';

test.each(FIXTURES)('%s gives the right groups', async (name) => {
  const query = 'SELECT city, count(*), sum("count"), count_if(open) GROUP BY 1';
  expect(await rowsOf(readFileSync(fixturePath(name)), query)).toEqual([
    ['', 10n, 50n, 0n],
    ['Buenos Aires', 10n, null, 10n],
    ['Llanfairpwllgwyngyll', 20n, 0n, 20n],
    ['Oslo', 30n, 20n, 20n],
    ['San Francisco', 10n, 120n, 0n],
    ['São Paulo', 10n, null, 0n],
    ['東京', 10n, 50n, 0n],
    [null, 20n, 80n, 10n],
  ]);
});

test.each([
  ['a null', [entries('p', null), indices(0, 1, null)], { p: 1n, null: 2n }],
  ['a repeat', [entries('p', 'q', 'p'), indices(0, 2, 1)], { p: 2n, q: 1n }],
  [
    'a replacement and a delta',
    [entries('p', 'q'), indices(0, 1), entries('q', 'r'), indices(0, 1), delta('s'), indices(2)],
    { p: 1n, q: 2n, r: 1n, s: 1n },
  ],
  ['a late start', [indices(null), entries('p'), indices(0)], { p: 1n, null: 1n }],
])('a dictionary with %s groups by value', async (_, messages, counts) => {
  const rows = await rowsOf(join(CODED, ...messages), COUNTS);
  expect(rows.map(([key, count]) => [String(key), count])).toEqual(Object.entries(counts));
});

test('an array of streams and a Blob are read like their bytes', async () => {
  const stream = new Uint8Array(join(CODED, entries('p'), indices(0, 0)));
  for (const input of [[stream, stream], new Blob([stream, stream])]) {
    expect(decodeResult(await (await sharedEngine()).aggregate(input, COUNTS)).rows).toEqual([['p', 4n]]);
  }
});

test('offsets past 4 GiB are followed in a file on disk', async () => {
  const int64s = (...values: number[]) => new Uint8Array(BigInt64Array.from(values, BigInt).buffer);
  const hole = 2 ** 32 - 4;
  const offsets = int64s(hole, hole + 3, hole + 7, hole + 10);
  const data = Buffer.from('onefourone'.padEnd(1000));
  const batch = Buffer.from(batchOf({ length: 3, nulls: 0, buffers: [NO_NULLS, offsets, data] }));
  for (const length of [data.length, offsets.length + data.length]) {
    batch.set(int64s(hole + length), batch.indexOf(int64s(length)));
  }
  const directory = mkdtempSync(`${tmpdir()}/sparse-`);
  const path = `${directory}/large.arrows`;
  const file = openSync(path, 'w');
  const start = writeSync(file, join(schemaOf(TYPES.string, 'large'), batch.subarray(0, -data.length)));
  writeSync(file, data, 0, data.length, start + hole);
  closeSync(file);
  try {
    const { rows } = decodeResult(await (await sharedEngine()).aggregate({ path }, COUNTS));
    expect(sortRows(rows)).toEqual([
      ['four', 1n],
      ['one', 2n],
    ]);
  } finally {
    rmSync(directory, { recursive: true });
  }
});

test('a query cancelled during its upload lets go of the input and of its memory', async () => {
  const engine = await sharedEngine();
  const controller = new AbortController();
  let isClosed = false;
  async function* upload() {
    try {
      yield join(CODED, entries('p'), indices(0), indices(0));
      controller.abort();
      for (;;) yield indices(0);
    } finally {
      isClosed = true;
    }
  }
  await expect(engine.aggregate(upload(), COUNTS, { signal: controller.signal })).rejects.toMatchObject({
    code: 'cancelled',
  });
  await expect.poll(() => [isClosed, engine.usage().heldBytes]).toEqual([true, 0]);
});
