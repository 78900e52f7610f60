import { tmpdir } from 'node:os';
import { gzipSync } from 'node:zlib';
import { Field, makeData, Null, RecordBatch, Schema, Struct, Table, tableToIPC } from 'apache-arrow';
import { describe, expect, test } from 'vitest';
import { openSource } from '../../src/engine/input/index.ts';
import { batchMessage, END_OF_STREAM, schemaMessage } from '../support/messages.ts';
import { TYPES } from '../support/table.ts';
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
const good = strings([0, 1], 'a');

async function expectRefusal(bytes: Uint8Array, code: string, words = '') {
  for (const input of [bytes, inChunks(bytes, 7)]) {
    await expect(readBack(input)).rejects.toMatchObject({ code, message: expect.stringContaining(words) });
  }
}

describe('a damaged batch', () => {
  const VIEWS = [schemaOf(TYPES.string, 'view'), batchOf(arrayOf(TYPES.string, ['a'], 'view'))];
  const view = (words: number[], data = 'aaaaaaaaaaaaaaaa') =>
    batchOf({
      length: 1,
      nulls: 0,
      dataBuffers: 1,
      buffers: [NO_NULLS, int32s(...words), Buffer.from(data)],
    });
  const AAAA = 0x61616161;
  const runs = (rows: number, ends: number[]) =>
    batchMessage(rows, [
      { length: rows, nulls: 0, buffers: [] },
      arrayOf(TYPES.int32, ends),
      arrayOf(TYPES.int32, ends),
    ]);
  const RUNS = [schemaOf(TYPES.int32, 'run-end'), runs(1, [1])];
  const INTEGERS = [schemaOf(TYPES.int32), indices(1)];
  const WORDS = [join(CODED, entries('p', 'q')), indices(0)];

  test.each([
    [
      'a short bitmap',
      INTEGERS,
      batchOf({ length: 9, nulls: 1, buffers: [Uint8Array.of(1), new Uint8Array(36)] }),
    ],
    ['too few values', INTEGERS, batchOf({ length: 2, nulls: 0, buffers: [NO_NULLS, int32s(1)] })],
    ['an offset past the data', [TEXT, good], strings([0, 3], 'ab')],
    ['an inner offset past the data', [TEXT, good], strings([0, 9, 2], 'ab')],
    ['a negative offset', [TEXT, good], strings([-1, 1], 'ab')],
    ['offsets that wrap around', [TEXT, good], strings([0, 2 ** 31 - 1, -2, 2], 'ab')],
    ['offsets that decrease under a null', [TEXT, good], strings([0, 2, 1, 2], 'ab', 0b101)],
    ['bytes that are not UTF-8', [TEXT, good], strings([0, 1], [0xff])],
    ['a character split between rows', [TEXT, good], strings([0, 1, 2], 'é')],
    ['a view of a missing buffer', VIEWS, view([13, AAAA, 1, 0])],
    ['a view past its buffer', VIEWS, view([13, AAAA, 0, 4])],
    ['a view before its buffer', VIEWS, view([13, AAAA, 0, -1])],
    ['a view of negative length', VIEWS, view([-1, AAAA, 0, 2])],
    ['a view with the wrong prefix', VIEWS, view([13, AAAA + 1, 0, 0])],
    ['a view with dirty padding', VIEWS, view([3, AAAA, 0, 0])],
    ['an inline view that is not UTF-8', VIEWS, view([1, 0xc3, 0, 0])],
    ['an index past the dictionary', WORDS, indices(2)],
    ['a negative index', WORDS, indices(-1)],
    ['an index that only a later delta brings', WORDS, join(indices(2), delta('r'))],
    ['an index with no dictionary', [CODED, indices(null)], indices(0)],
    ['run ends that stop short', RUNS, runs(5, [2, 4])],
    ['run ends that repeat', RUNS, runs(5, [2, 2, 5])],
  ])('with %s is refused by name, first or packed', async (_, [start, sound], damaged) => {
    await expectRefusal(join(start, damaged), 'invalid_arrow', 'Column "k"');
    await expectRefusal(join(start, sound, sound, damaged, sound), 'invalid_arrow', 'Column "k"');
  });
});

test('an input cut anywhere inside a message is refused', async () => {
  const stream = join(TEXT, good, END_OF_STREAM);
  const boundaries = [TEXT.length, TEXT.length + good.length];
  for (let length = 4; length < stream.length; length++) {
    if (!boundaries.includes(length))
      await expectRefusal(stream.subarray(0, length), 'invalid_arrow', 'ends inside');
  }
  const file = fileOf(TEXT, [TEXT, good], [good]);
  for (let length = 6; length < file.length; length += 5) {
    await expectRefusal(file.subarray(0, length), 'invalid_arrow', 'footer');
  }
});

const [pq, rs] = [entries('p', 'q'), entries('r', 's')];
const file = fileOf(TEXT, [TEXT, good, END_OF_STREAM], [good]);

test.each([
  ['a batch short of a buffer', join(TEXT, batchOf({ length: 1, nulls: 0, buffers: [NO_NULLS] })), 'fewer'],
  ['a batch before any schema', good, 'begin with a schema'],
  ['a stream with another schema', join(TEXT, good, END_OF_STREAM, schemaOf(TYPES.binary)), 'differs'],
  ['a batch after the end marker', join(TEXT, END_OF_STREAM, good), 'not another stream'],
  ['text after the end marker', join(TEXT, END_OF_STREAM, Buffer.from('and so on')), 'not an Arrow message'],
  ['a dictionary of an earlier stream', join(CODED, pq, END_OF_STREAM, CODED, indices(0)), 'no entry'],
  ['files back to back', join(file, file), 'several Arrow files'],
  ['a dictionary replaced in a file', fileOf(CODED, [pq, rs], [pq, rs]), 'replaced'],
  ['a footer that lists one batch over and over', fileOf(TEXT, [good], Array(50).fill(good)), 'no room'],
])('%s is refused', (_, bytes, words) => expectRefusal(bytes, 'invalid_arrow', words));

describe('limits', () => {
  test('rows that take no bytes', async () => {
    await expectRefusal(join(schemaMessage([]), batchMessage(2 ** 60, [])), 'limit_exceeded', 'rows');
    const nulls = batchOf({ length: 2 ** 40, nulls: 2 ** 40, buffers: [] });
    await expectRefusal(join(schemaOf(TYPES.null), nulls), 'limit_exceeded', 'rows');
  });

  test('metadata', () => expectRefusal(int32s(-1, 2 ** 30), 'limit_exceeded', '64 MiB'));

  test('nesting', async () => {
    let data = makeData({ type: new Null(), length: 0 });
    for (let depth = 0; depth < 66; depth++) {
      data = makeData({ type: new Struct([new Field('f', data.type)]), children: [data] });
    }
    const table = new Table(new RecordBatch(new Schema(data.type.children), data));
    await expectRefusal(tableToIPC(table), 'limit_exceeded', 'nested 64 deep');
  });

  test('a length that is only claimed takes little memory', async () => {
    const rows = 2 ** 24;
    const start = batchOf({ length: rows, nulls: 0, buffers: [NO_NULLS, new Uint8Array(4 * rows)] }).subarray(
      0,
      1000,
    );
    const session = openSession();
    const source = await openSource(session, inChunks(join(schemaOf(TYPES.int32), start), 100));
    await expect(
      source
        .batches([[0]])
        [Symbol.asyncIterator]()
        .next(),
    ).rejects.toThrow('ends inside');
    expect(session.lease.peakBytes).toBeLessThan(5 * 2 ** 20);
    session.close();
  });
});

describe('what is not Arrow', () => {
  test.each([
    ['Parquet', Buffer.from('PAR1\x15\x04\x15\x20')],
    ['CSV', Buffer.from('city,count\nSão Paulo,3\n')],
    ['CSV', Buffer.from('a\n1')],
    ['JSON', Buffer.from(' [{"city": "Oslo"}]')],
    ['HTML', Buffer.from('<!DOCTYPE html><title>Not found</title>')],
    ['gzip', gzipSync(TEXT)],
    ['zip', Buffer.from('PK\x03\x04\x14\0\0\0')],
    ['multipart', Buffer.from('------------------------d74496d66958873e\r\n')],
    ['the name of a file', Buffer.from('data/jan 2025.feather')],
    ['CSV', Buffer.from('file\nsample.arrow')],
    ['base64', Buffer.from(Buffer.from(TEXT).toString('base64'))],
    ['decoded as text', Buffer.from(Buffer.from(TEXT).toString())],
    ['unknown binary', Buffer.alloc(100)],
    ['empty', Buffer.alloc(0)],
  ])('is called %s', (name, bytes) => expectRefusal(bytes, 'not_arrow', name));

  test.each([
    ['a string', 'flights.arrow', 'not_arrow'],
    ['an array of rows', [{ city: 'Oslo' }], 'not_arrow'],
    ['a directory', { path: tmpdir() }, 'not_arrow'],
    ['a missing file', { path: `${tmpdir()}/no/such.arrow` }, 'not_found'],
  ])('%s is no input', (_, input, code) => expect(readBack(input)).rejects.toMatchObject({ code }));
});
