import type { Field } from '../../core/schema.ts';
import { build, type Offset, structs, table } from './flatbuffer.ts';
import { keyValues, type Metadata, schemaTable } from './schema.ts';

// The enumerations of Message.fbs.
const HEADER_TAG = { schema: 1, recordBatch: 3 } as const;
const VERSION_5 = { int16: 4 } as const;

const CONTINUATION = 0xffff_ffff;

export const END_OF_STREAM = Uint8Array.of(0xff, 0xff, 0xff, 0xff, 0, 0, 0, 0);
/** Padded to 8 bytes. The file's end repeats it without the padding. */
export const FILE_MAGIC = new TextEncoder().encode('ARROW1\0\0');

/** The bytes that bring `length` to a multiple of 8. */
export function padding(length: number): number {
  return -length & 7;
}

/** An encapsulated message up to its body. Message: version, header, bodyLength, custom_metadata. */
export function message(
  kind: keyof typeof HEADER_TAG,
  header: () => Offset,
  bodyLength: number,
  metadata?: Metadata,
): Uint8Array {
  const flatbuffer = build(() =>
    table(VERSION_5, { int8: HEADER_TAG[kind] }, header(), { int64: bodyLength }, keyValues(metadata)),
  );
  const size = flatbuffer.length + padding(flatbuffer.length);
  const bytes = Buffer.allocUnsafe(8 + size);
  bytes.writeUInt32LE(CONTINUATION, 0);
  bytes.writeUInt32LE(size, 4);
  bytes.writeUInt32LE(0, bytes.length - 4);
  bytes.set(flatbuffer, 8);
  return bytes;
}

/**
 * The end of a file. Footer: version, schema, dictionaries, recordBatches.
 * `blocks` holds three words for each batch: its offset, its metadata's length and its body's length.
 */
export function fileEnd(
  fields: readonly Field[],
  metadata: Metadata | undefined,
  blocks: number[],
): Uint8Array {
  const footer = build(() =>
    table(VERSION_5, schemaTable(fields, metadata), structs(3, []), structs(3, blocks)),
  );
  const length = Buffer.alloc(4);
  length.writeUInt32LE(footer.length);
  return Buffer.concat([footer, length, FILE_MAGIC.subarray(0, 6)]);
}
