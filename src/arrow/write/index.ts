import type { Field } from '../../core/schema.ts';
import type { Compressor } from './compression.ts';
import { END_OF_STREAM, FILE_MAGIC, fileEnd, message } from './message.ts';
import { encodeBatch, type TaggedBatch } from './record-batch.ts';
import { type Metadata, schemaTable } from './schema.ts';

export { toChunks } from './chunks.ts';
export { type Compressor, loadCompressor } from './compression.ts';
export type { TaggedBatch } from './record-batch.ts';

export interface WriteOptions {
  /** The file format, rather than the stream. */
  readonly file?: boolean;
  /** From `loadCompressor`. */
  readonly compressor?: Compressor;
  /** The schema's custom metadata. */
  readonly metadata?: Metadata;
}

/**
 * Arrow IPC in pieces. Nothing is copied: a piece may view its batch, so it is valid only as long as that
 * batch is, and must not be changed. `toChunks` makes pieces that last.
 */
export function* writeIpc(
  fields: readonly Field[],
  batches: Iterable<TaggedBatch>,
  { file = false, compressor, metadata }: WriteOptions = {},
): Generator<Uint8Array, void> {
  const schema = metadata ? schemaMessage(fields, metadata) : plainSchemaMessage(fields);
  if (file) yield FILE_MAGIC;
  yield schema;

  const blocks: number[] = [];
  let position = FILE_MAGIC.length + schema.length;
  for (const batch of batches) {
    const { header, body, bodyLength } = encodeBatch(fields, batch, compressor);
    if (file) blocks.push(position, header.length, bodyLength);
    position += header.length + bodyLength;
    yield header;
    yield* body;
  }

  yield END_OF_STREAM;
  if (file) yield fileEnd(fields, metadata, blocks);
}

const plainSchemaMessages = new WeakMap<readonly Field[], Uint8Array>();

function plainSchemaMessage(fields: readonly Field[]): Uint8Array {
  let bytes = plainSchemaMessages.get(fields);
  if (!bytes) {
    bytes = schemaMessage(fields);
    plainSchemaMessages.set(fields, bytes);
  }
  return bytes;
}

function schemaMessage(fields: readonly Field[], metadata?: Metadata): Uint8Array {
  return message('schema', () => schemaTable(fields, metadata), 0);
}
