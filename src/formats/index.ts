import { loadCompressor, toChunks, writeIpc } from '../arrow/write/index.ts';
import { SwissaggError } from '../core/errors.ts';
import type { Format, OutputOptions } from '../core/output.ts';
import type { Field } from '../core/schema.ts';
import type { ResultBatch } from '../core/vectors.ts';
import { CSV_DIALECT, SPREADSHEET_DIALECT } from './dialects.ts';
import { csvLayout, jsonLayout, ndjsonLayout, writeText } from './text.ts';

/** Turns rows into chunks of bounded size, one at a time. The chunks are copies, and outlive the batches. */
export type Encoder = (
  fields: readonly Field[],
  batches: Iterable<ResultBatch>,
  metadata?: ReadonlyMap<string, string>,
) => Iterable<Uint8Array>;

export async function loadEncoder(
  format: Format,
  { compression, formulas }: OutputOptions = {},
): Promise<Encoder> {
  if (compression && format !== 'arrow' && format !== 'arrow-file') {
    throw new SwissaggError(
      'invalid_option',
      `compression applies to arrow and arrow-file, not to ${format}.`,
    );
  }
  switch (format) {
    case 'arrow':
    case 'arrow-file': {
      const options = {
        file: format === 'arrow-file',
        compressor: compression && (await loadCompressor(compression)),
      };
      return (fields, batches, metadata) => toChunks(writeIpc(fields, batches, { ...options, metadata }));
    }
    case 'json':
      return (fields, batches) => writeText(fields, batches, jsonLayout(fields));
    case 'ndjson':
      return (fields, batches) => writeText(fields, batches, ndjsonLayout(fields));
    case 'csv': {
      const dialect = formulas === 'keep' ? CSV_DIALECT : SPREADSHEET_DIALECT;
      return (fields, batches) => writeText(fields, batches, csvLayout(fields, dialect));
    }
  }
}
