import type { Field } from '../../core/schema.ts';
import type { DataType } from '../../core/types.ts';
import type { ResultBatch, ResultColumn } from '../../core/vectors.ts';
import { type Compressor, compressBuffer } from './compression.ts';
import { structs, table } from './flatbuffer.ts';
import { message, padding } from './message.ts';
import type { Metadata } from './schema.ts';

export interface TaggedBatch extends ResultBatch {
  /** The custom metadata of this batch's message. */
  readonly metadata?: Metadata;
}

export interface EncodedBatch {
  readonly header: Uint8Array;
  /** Buffers and the padding between them. */
  readonly body: readonly Uint8Array[];
  readonly bodyLength: number;
}

const PADDINGS = Array.from({ length: 8 }, (_, length) => new Uint8Array(length));

export function encodeBatch(
  fields: readonly Field[],
  batch: TaggedBatch,
  compressor?: Compressor,
): EncodedBatch {
  const nodes: number[] = [];
  const ranges: number[] = [];
  const body: Uint8Array[] = [];
  let bodyLength = 0;

  function addBuffer(plain: Uint8Array): void {
    const bytes = compressor ? compressBuffer(compressor, plain) : plain;
    const gap = padding(bytes.length);
    ranges.push(bodyLength, bytes.length);
    if (bytes.length > 0) body.push(bytes);
    if (gap > 0) body.push(PADDINGS[gap]!);
    bodyLength += bytes.length + gap;
  }

  function addColumn(type: DataType, column: ResultColumn): void {
    nodes.push(column.length, type.kind === 'null' ? column.length : column.nullCount);
    if (type.kind === 'null') return;
    addBuffer(column.validity);
    addBuffer(column.values);
    if (type.kind === 'string' || type.kind === 'binary') addBuffer(column.data!);
    if (type.kind === 'list') addColumn(type.item, column.items!);
  }

  for (let i = 0; i < fields.length; i++) addColumn(fields[i]!.type, batch.columns[i]!);

  // RecordBatch: length, nodes, buffers, compression.
  const recordBatch = (): number =>
    table(
      { int64: batch.rows },
      structs(2, nodes),
      structs(2, ranges),
      compressor && table({ int8: compressor.codec }),
    );
  return { header: message('recordBatch', recordBatch, bodyLength, batch.metadata), body, bodyLength };
}
