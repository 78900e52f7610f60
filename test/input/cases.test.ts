import { mkdtempSync, readdirSync, rmSync } from 'node:fs';
import { tmpdir } from 'node:os';
import {
  Dictionary,
  Int8,
  makeData,
  makeVector,
  Table,
  tableToIPC,
  Uint8,
  Utf8,
  vectorFromArray,
} from 'apache-arrow';
import { describe, expect, test } from 'vitest';
import { openSource } from '../../src/engine/input/index.ts';
import { encodeTable } from '../support/encode.ts';
import { batchMessage, END_OF_STREAM, schemaMessage } from '../support/messages.ts';
import { column, TYPES } from '../support/table.ts';
import { inChunks, readBack } from './read-back.ts';
import { openSession } from './session.ts';
import {
  arrayOf,
  batchOf,
  CODED,
  delta,
  entries,
  fileOf,
  indices,
  int32s,
  join,
  NO_NULLS,
  schemaOf,
  strings,
} from './streams.ts';

const TEXT = schemaOf(TYPES.string);
const text = (...values) => batchOf(arrayOf(TYPES.string, values));
const [ab, c, pq, coded] = [text('a', 'b'), text('c'), entries('p', 'q'), indices(1, 0)];
const LONG = 'thirteen byte';

function codedTable(words: string[], indexType, codes) {
  const type = new Dictionary(new Utf8(), indexType, 0);
  return new Table({
    k: makeVector(makeData({ type, data: codes, dictionary: vectorFromArray(words, new Utf8()) })),
  });
}
const words = (prefix: string, length: number) => Array.from({ length }, (_, i) => prefix + i);
const ninety = (prefix) => codedTable(words(prefix, 90), new Int8(), Int8Array.from(Array(90).keys()));

test.each([
  ['a dictionary with a null', join(CODED, entries('p', null), indices(0, 1, null)), ['p', null, null]],
  ['a dictionary with a repeat', join(CODED, entries('p', 'q', 'p'), indices(0, 2, 1)), ['p', 'p', 'q']],
  [
    'a dictionary replaced, then extended',
    join(
      CODED,
      pq,
      indices(0, 1),
      entries('q', 'r'),
      indices(0, 1),
      delta('s'),
      indices(2),
      delta(),
      delta(null),
      indices(3, 0),
    ),
    ['p', 'q', 'q', 'r', 's', null, 'q'],
  ],
  [
    'a dictionary that comes after nulls',
    join(CODED, indices(null), indices(null), pq, coded),
    [null, null, 'q', 'p'],
  ],
  [
    'an empty dictionary',
    join(CODED, entries(), indices(null), indices(null), delta('p'), indices(0)),
    [null, null, 'p'],
  ],
  [
    'int8 indices into two dictionaries',
    tableToIPC(ninety('a').concat(ninety('b'))),
    [...words('a', 90), ...words('b', 90)],
  ],
  ['an index past 127', tableToIPC(codedTable(words('w', 256), new Uint8(), Uint8Array.of(200))), ['w200']],
  [
    'views inline and in two buffers',
    encodeTable({ k: column(TYPES.string, [LONG.slice(1), LONG, LONG], 'view') }),
    [LONG.slice(1), LONG, LONG],
  ],
  ['run ends', encodeTable({ k: column(TYPES.string, [...'ppqqq'], 'run-end') }), [...'ppqqq']],
  [
    'offsets that do not start at 0',
    join(TEXT, strings([2, 3, 5], 'xxabb'), strings([2, 3, 5], 'xxabb')),
    ['a', 'bb', 'a', 'bb'],
  ],
  [
    'bytes that are no text under a null',
    join(TEXT, strings([0, 1, 3], [0x80, 0xc3, 0xa9], 0b10)),
    [null, 'é'],
  ],
  ['an empty batch without buffers', join(TEXT, batchOf({ length: 0, nulls: 0, buffers: [] }), c), ['c']],
  ['a schema alone', TEXT, []],
  ['a stream padded with zeros', join(TEXT, ab, END_OF_STREAM, new Uint8Array(56)), ['a', 'b']],
  ['a stream with no end marker', join(TEXT, ab), ['a', 'b']],
  ['streams back to back', join(TEXT, ab, END_OF_STREAM, TEXT, c, TEXT, c, END_OF_STREAM), [...'abcc']],
  [
    'messages with no continuation word',
    join(...[TEXT, ab, END_OF_STREAM].map((part) => part.subarray(4))),
    ['a', 'b'],
  ],
  ['a file with no leading schema', fileOf(TEXT, [ab, END_OF_STREAM], [ab]), ['a', 'b']],
  [
    'a file padded to 64 bytes, with no end marker',
    fileOf(TEXT, [new Uint8Array(56), TEXT, ab], [ab]),
    ['a', 'b'],
  ],
  ['a file with its dictionary last', fileOf(CODED, [CODED, coded, pq], [coded, pq]), ['q', 'p']],
  ['a file whose footer reorders batches', fileOf(TEXT, [TEXT, ab, c], [c, ab]), [...'cab']],
  ['a file whose footer leaves a batch out', fileOf(TEXT, [TEXT, ab, c], [ab]), ['a', 'b']],
])('%s is read', async (_, bytes, values) => {
  expect((await readBack(bytes)).columns.k).toEqual(values);
  expect((await readBack(inChunks(bytes, 1))).columns.k).toEqual(values);
});

test('rows need no columns', async () => {
  expect((await readBack(join(schemaMessage([]), batchMessage(7, [])))).batchRows).toEqual([7]);
});

test('a damaged column is no obstacle if it is not read', async () => {
  const fields = [
    { name: 'bad', type: TYPES.string },
    { name: 'k', type: TYPES.int32 },
  ];
  const bad = { length: 1, nulls: 9, buffers: [NO_NULLS, int32s(5), NO_NULLS] };
  const bytes = join(schemaMessage(fields), batchMessage(1, [bad, arrayOf(TYPES.int32, [4])]));
  expect((await readBack(bytes, { only: ['k'] })).columns).toEqual({ k: [4n] });
});

test('the last of thousands of columns is found', async () => {
  const table = Object.fromEntries(
    words('c', 5000).map((name) => [name, column(TYPES.string, [name + LONG], 'view')]),
  );
  expect((await readBack(encodeTable(table), { only: ['c4999'] })).values).toEqual([[`c4999${LONG}`]]);
});

test('equal columns give the identical fields, and another layout does not', async () => {
  const session = openSession();
  const fieldsOf = async (bytes) => (await openSource(session, bytes)).fields;
  expect(await fieldsOf(fileOf(TEXT, [ab], [ab]))).toBe(await fieldsOf(TEXT));
  expect(await fieldsOf(CODED)).not.toBe(await fieldsOf(TEXT));
  session.close();
});

describe('at scale', () => {
  test('tiny batches are packed together', async () => {
    const { columns, batchRows } = await readBack(join(TEXT, ...Array(20_000).fill(text('a', null, 'bc'))));
    expect(columns.k.join()).toBe(Array(20_000).fill('a,,bc').join());
    expect(batchRows.length).toBeLessThan(5);
  });

  test('a delta before every batch neither splits batches nor piles up copies', async () => {
    const values = words('entry ', 3000);
    const bytes = join(CODED, ...values.flatMap((value, i) => [delta(value), indices(i)]));
    const { columns, batchRows, peakBytes } = await readBack(bytes);
    expect(columns.k).toEqual(values);
    expect(batchRows).toEqual([1, 2999]);
    expect(peakBytes).toBeLessThan(2 ** 18);
  });

  test('a batch keeps its dictionary after the stream has moved on', async () => {
    const session = openSession();
    const source = await openSource(
      session,
      join(CODED, pq, coded, entries('x', 'y'), coded, entries('z'), indices(0)),
    );
    const dictionaries = [];
    for await (const { vectors } of source.batches([[0]])) dictionaries.push(vectors[0].dictionary);
    const texts = dictionaries.map(({ data }) =>
      session.lease.arena.slice(data.address, data.length).toString(),
    );
    expect(texts).toEqual(['pq', 'xy', 'z']);
    expect(new Set(dictionaries.map(({ id }) => id)).size).toBe(3);
    session.close();
  });

  test('a batch is charged with the pages that it brings, its dictionary too', async () => {
    const session = openSession();
    const large = entries('p'.repeat(2 ** 20), 'q');
    const source = await openSource(session, join(CODED, large, coded, large, coded, pq, coded));
    let charged = 0;
    for await (const { bytes } of source.batches([[0]])) charged += bytes;
    expect(charged).toBe(session.lease.heldBytes);
    session.close();
  });

  test('views that jump about their buffer are read', async () => {
    const rows = 100_000;
    const data = Buffer.from(
      words('', rows)
        .map((word) => word.padEnd(30, '.'))
        .join(''),
    );
    const starts = Array.from({ length: rows }, (_, row) => ((row * 7919) % rows) * 30);
    const views = Int32Array.from(starts.flatMap((start) => [30, data.readInt32LE(start), 0, start]));
    const buffers = [NO_NULLS, new Uint8Array(views.buffer), data];
    const bytes = join(
      schemaOf(TYPES.string, 'view'),
      batchOf({ length: rows, nulls: 0, buffers, dataBuffers: 1 }),
    );
    const { columns } = await readBack(bytes);
    expect(columns.k.join() === starts.map((start) => data.toString('utf8', start, start + 30)).join()).toBe(
      true,
    );
  });

  test('a file that arrives as a stream goes to a nameless temporary file', async () => {
    const spillDirectory = mkdtempSync(`${tmpdir()}/spool-`);
    const batches = words('', 40).map((word) => text(word.padEnd(2 ** 18, '.')));
    const bytes = fileOf(TEXT, batches, batches);
    const listings = new Set();
    async function* upload() {
      for await (const chunk of inChunks(bytes, 2 ** 16)) {
        yield chunk;
        listings.add(readdirSync(spillDirectory).join());
      }
    }
    const { columns, peakBytes } = await readBack(upload(), { budget: 2 ** 22, spillDirectory });
    expect(columns.k.map((value) => Number.parseInt(value, 10))).toEqual([...Array(40).keys()]);
    expect(peakBytes).toBeLessThan(2 ** 21);
    expect([...listings]).toEqual(['']);
    rmSync(spillDirectory, { recursive: true });
    await expect(readBack(upload(), { budget: 2 ** 10, spillDirectory })).rejects.toMatchObject({
      code: 'unavailable',
    });
  });
});
