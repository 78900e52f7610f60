import zstd from '@foxglove/wasm-zstd';
import { compressFrameSync } from 'lz4-napi';
import { describe, expect, test } from 'vitest';
import { batchMessage, schemaMessage } from '../support/messages.ts';
import { TYPES } from '../support/table.ts';
import { inChunks, readBack } from './read-back.ts';
import { int32s, join, NO_NULLS, schemaOf } from './streams.ts';

await zstd.isLoaded;

const prefixed = (length: number, frame: Uint8Array = NO_NULLS) =>
  join(new Uint8Array(BigInt64Array.of(BigInt(length)).buffer), frame);

describe.each([
  ['LZ4', 0, (bytes) => compressFrameSync(Buffer.from(bytes))],
  ['ZSTD', 1, (bytes) => zstd.compress(bytes)],
])('%s', (_, codec, compress) => {
  const INTEGERS = schemaOf(TYPES.int32);
  const packed = (bytes) => prefixed(bytes.length, compress(bytes));
  const array = (length, ...buffers) => ({ length, nulls: 0, buffers: [NO_NULLS, ...buffers] });
  const batch = (rows, ...buffers) => batchMessage(rows, [array(rows, ...buffers)], codec);
  const frame = compress(int32s(1, 2, 3, 4));

  test('a buffer may be stored plain, or be empty with no frame', async () => {
    const bytes = join(schemaOf(TYPES.string), batch(1, prefixed(-1, int32s(0, 0)), prefixed(0)));
    expect((await readBack(bytes)).columns.k).toEqual(['']);
  });

  test('batches keep their order, large or small, compressed or not', async () => {
    const sizes = [20_000, 3, 9000, 9000, 1, 30_000, 2, 9000, 9000, 9000, 9000, 9000, 9000, 9000, 9000, 5];
    let next = 0;
    const batches = sizes.map((rows, i) => {
      const values = new Uint8Array(Int32Array.from({ length: rows }, () => next++).buffer);
      return i === 3 ? batchMessage(rows, [array(rows, values)]) : batch(rows, packed(values));
    });
    const bytes = join(INTEGERS, ...batches);
    for (const input of [bytes, inChunks(bytes, 30_011)]) {
      const { k } = (await readBack(input)).columns;
      expect([k.length, k.findIndex((value, row) => value !== BigInt(row))]).toEqual([next, -1]);
    }
  });

  test('a column that is not read is not unpacked', async () => {
    const schema = schemaMessage(['bad', 'k'].map((name) => ({ name, type: TYPES.int32 })));
    const bytes = join(
      schema,
      batchMessage(1, [array(1, prefixed(4, int32s(7))), array(1, packed(int32s(5)))], codec),
    );
    expect((await readBack(bytes, { only: ['k'] })).columns.k).toEqual([5n]);
  });

  test.each([
    ['claims more than it holds', prefixed(64, frame)],
    ['claims less than it holds', prefixed(16, compress(new Uint8Array(2 ** 23)))],
    ['claims more than it could hold', prefixed(2 ** 40, frame)],
    ['claims a negative length', prefixed(-2, frame)],
    ['is half a frame', prefixed(16, frame.subarray(0, frame.length >> 1))],
    ['lacks its last byte', prefixed(16, frame.subarray(0, -1))],
    ['has no frame', prefixed(16)],
    ['is shorter than a prefix', int32s(16)],
    ['is too short for its rows', packed(int32s(1))],
  ])('a buffer that %s is refused', async (_, buffer) => {
    await expect(readBack(join(INTEGERS, batch(4, buffer)))).rejects.toMatchObject({ code: 'invalid_arrow' });
  });

  test('a batch may unpack to half of the budget', async () => {
    const bytes = join(INTEGERS, batch(4, packed(new Uint8Array(2 ** 20))));
    expect((await readBack(bytes, { budget: 2 ** 21 })).batchRows).toEqual([4]);
    await expect(readBack(bytes, { budget: 2 ** 20 })).rejects.toMatchObject({ code: 'limit_exceeded' });
  });
});
