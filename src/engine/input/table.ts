import { createRequire } from 'node:module';
import type { Table } from 'apache-arrow';
import { SwissaggError } from '../../core/errors.ts';

type Arrow = typeof import('apache-arrow');

/** The library's two builds. Each one's writer silently leaves out the buffers of a table that it did not make. */
const BUILDS: readonly (() => Arrow | Promise<Arrow>)[] = [
  () => import('apache-arrow'),
  () => createRequire(import.meta.url)('apache-arrow'),
];

/** A stream whose chunks are the table's own buffers, so that only the columns read are ever copied. */
export async function streamOf(table: Table): Promise<AsyncIterable<Uint8Array>> {
  for (const load of BUILDS) {
    const { DataType, RecordBatchStreamWriter } = await load();
    if (table.schema.fields.every(({ type }) => type instanceof DataType)) {
      return RecordBatchStreamWriter.writeAll(table);
    }
  }
  throw new SwissaggError(
    'unsupported_arrow',
    "The Table was made by another copy of apache-arrow than swissagg's. Pass tableToIPC(table) from that copy.",
  );
}
