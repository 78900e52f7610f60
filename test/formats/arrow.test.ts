import { RecordBatchReader, tableFromIPC } from 'apache-arrow';
import { expect, test } from 'vitest';
import { CHUNK_BYTES } from '../../src/arrow/write/chunks.ts';
import { writeIpc } from '../../src/arrow/write/index.ts';
import { decodeResult } from '../support/decode.ts';
import { column, rowCount, type Table, TYPES } from '../support/table.ts';
import { bytesOf, chunksOf, everyType } from './results.ts';

function expectSame(bytes: Uint8Array, table: Table) {
  const { fields, rows } = decodeResult(bytes);
  expect(fields).toEqual(Object.entries(table).map(([name, { type }]) => ({ name, type })));
  expect(rows).toEqual(
    Array.from({ length: rowCount(table) }, (_, row) =>
      Object.values(table).map(({ values }) => values[row]),
    ),
  );
}

test.each(['arrow', 'arrow-file'] as const)('apache-arrow reads every type as %s', async (format) => {
  const table = everyType(250);
  const bytes = await bytesOf(table, format);
  expectSame(bytes, table);
  expect(RecordBatchReader.from(bytes).isFile()).toBe(format === 'arrow-file');
});

test.each(['arrow', 'arrow-file'] as const)('no rows give the schema alone as %s', async (format) => {
  const table = tableFromIPC(await bytesOf({ é: column(TYPES.int8, []) }, format));
  expect([table.numRows, table.schema.names]).toEqual([0, ['é']]);
});

test('a large batch comes in bounded chunks that outlive it', async () => {
  const table = {
    x: column(
      TYPES.float64,
      Array.from({ length: 70_000 }, (_, i) => i),
    ),
  };
  const chunks = await chunksOf(table, 'arrow', { batchRows: 60_000 });
  expect(chunks.map(({ length }) => length === CHUNK_BYTES)).toEqual([true, true, false]);
  expect([...tableFromIPC(Buffer.concat(chunks)).getChild('x')!]).toEqual(table.x.values);
});

test('the schema and each batch carry their own metadata', () => {
  const batch = { rows: 7, columns: [], metadata: new Map([['bucket', '3']]) };
  const table = tableFromIPC(
    Buffer.concat([...writeIpc([], [batch], { metadata: new Map([['query', 'é']]) })]),
  );
  expect(table.schema.metadata).toEqual(new Map([['query', 'é']]));
  expect(table.batches[0]!.metadata).toEqual(batch.metadata);
});

test('compression is refused for text', async () => {
  await expect(bytesOf({}, 'csv', { compression: 'lz4' })).rejects.toMatchObject({ code: 'invalid_option' });
});
