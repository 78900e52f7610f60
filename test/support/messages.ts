import { BodyCompression } from 'apache-arrow/fb/body-compression';
import { Buffer as BufferSpan } from 'apache-arrow/fb/buffer';
import { Date as DateType } from 'apache-arrow/fb/date';
import { Decimal } from 'apache-arrow/fb/decimal';
import { DictionaryBatch } from 'apache-arrow/fb/dictionary-batch';
import { DictionaryEncoding } from 'apache-arrow/fb/dictionary-encoding';
import { Duration } from 'apache-arrow/fb/duration';
import { Field } from 'apache-arrow/fb/field';
import { FieldNode } from 'apache-arrow/fb/field-node';
import { FixedSizeBinary } from 'apache-arrow/fb/fixed-size-binary';
import { FloatingPoint } from 'apache-arrow/fb/floating-point';
import { Int } from 'apache-arrow/fb/int';
import { Message } from 'apache-arrow/fb/message';
import { MessageHeader } from 'apache-arrow/fb/message-header';
import { MetadataVersion } from 'apache-arrow/fb/metadata-version';
import { RecordBatch } from 'apache-arrow/fb/record-batch';
import { Schema } from 'apache-arrow/fb/schema';
import { Time } from 'apache-arrow/fb/time';
import { Timestamp } from 'apache-arrow/fb/timestamp';
import { Type } from 'apache-arrow/fb/type';
import { Builder } from 'flatbuffers';
import { BOOLEAN, byteWidth, type DataType, INT32, typeName } from '../../src/core/types.ts';
import type { Layout } from './table.ts';

// Arrow IPC messages, written with nothing from src/arrow so that the two cannot share a mistake.

export interface FieldSpec {
  readonly name: string;
  readonly type: DataType;
  readonly layout?: Layout;
  /** The path to the values through structs, each of which starts with a Boolean `sibling`. */
  readonly fields?: readonly string[];
}

/** One Arrow array. A run-end column is three of them. */
export interface ArrayData {
  readonly length: number;
  readonly nulls: number;
  readonly buffers: readonly Uint8Array[];
  /** For views: how many of the buffers hold their long values. */
  readonly dataBuffers?: number;
}

/** In the order of Arrow's enumerations. */
export const TIME_UNITS = ['s', 'ms', 'us', 'ns'] as const;
export const FLOAT_BITS = [16, 32, 64] as const;

export const END_OF_STREAM = Uint8Array.of(0xff, 0xff, 0xff, 0xff, 0, 0, 0, 0);

/** A dictionary's id is its field's position, and its indices are int32. */
export function schemaMessage(fields: readonly FieldSpec[]): Uint8Array {
  const builder = new Builder();
  const vector = Schema.createFieldsVector(
    builder,
    fields.map((field, position) => writeField(builder, field, position)),
  );
  return frame(builder, MessageHeader.Schema, Schema.createSchema(builder, 0, vector, 0, 0), []);
}

/** With a `codec` (0 for LZ4, 1 for ZSTD), the buffers must be compressed already. */
export function batchMessage(rows: number, arrays: readonly ArrayData[], codec?: number): Uint8Array {
  const builder = new Builder();
  return frame(builder, MessageHeader.RecordBatch, writeBatch(builder, rows, arrays, codec), arrays);
}

export function dictionaryMessage(id: number, entries: ArrayData, isDelta = false): Uint8Array {
  const builder = new Builder();
  const batch = writeBatch(builder, entries.length, [entries]);
  DictionaryBatch.startDictionaryBatch(builder);
  DictionaryBatch.addId(builder, BigInt(id));
  DictionaryBatch.addData(builder, batch);
  DictionaryBatch.addIsDelta(builder, isDelta);
  return frame(builder, MessageHeader.DictionaryBatch, DictionaryBatch.endDictionaryBatch(builder), [
    entries,
  ]);
}

const padded = (length: number): number => Math.ceil(length / 8) * 8;

function frame(
  builder: Builder,
  kind: MessageHeader,
  header: number,
  arrays: readonly ArrayData[],
): Uint8Array {
  const buffers = arrays.flatMap((array) => array.buffers);
  const bodyLength = buffers.reduce((sum, buffer) => sum + padded(buffer.length), 0);
  builder.finish(Message.createMessage(builder, MetadataVersion.V5, kind, header, BigInt(bodyLength), 0));
  const metadata = builder.asUint8Array();
  const message = Buffer.alloc(8 + padded(metadata.length) + bodyLength);
  message.writeInt32LE(-1, 0);
  message.writeInt32LE(padded(metadata.length), 4);
  let position = 8;
  for (const part of [metadata, ...buffers]) {
    message.set(part, position);
    position += padded(part.length);
  }
  return message;
}

/** FlatBuffers vectors are written from their last element to their first. */
function writeBatch(builder: Builder, rows: number, arrays: readonly ArrayData[], codec?: number): number {
  RecordBatch.startNodesVector(builder, arrays.length);
  for (const { length, nulls } of arrays.toReversed()) {
    FieldNode.createFieldNode(builder, BigInt(length), BigInt(nulls));
  }
  const nodes = builder.endVector();

  const lengths = arrays.flatMap((array) => array.buffers.map((buffer) => buffer.length));
  let offset = lengths.reduce((sum, length) => sum + padded(length), 0);
  RecordBatch.startBuffersVector(builder, lengths.length);
  for (const length of lengths.toReversed()) {
    offset -= padded(length);
    BufferSpan.createBuffer(builder, BigInt(offset), BigInt(length));
  }
  const buffers = builder.endVector();

  const counts = arrays.flatMap((array) => array.dataBuffers ?? []).map(BigInt);
  const variadic = counts.length > 0 ? RecordBatch.createVariadicBufferCountsVector(builder, counts) : 0;
  const compression = codec === undefined ? 0 : BodyCompression.createBodyCompression(builder, codec, 0);

  RecordBatch.startRecordBatch(builder);
  RecordBatch.addCompression(builder, compression);
  RecordBatch.addLength(builder, BigInt(rows));
  RecordBatch.addNodes(builder, nodes);
  RecordBatch.addBuffers(builder, buffers);
  RecordBatch.addVariadicBufferCounts(builder, variadic);
  return RecordBatch.endRecordBatch(builder);
}

function childrenOf({ type, layout, fields: [field, ...fields] = [] }: FieldSpec): FieldSpec[] {
  if (field !== undefined)
    return [
      { name: 'sibling', type: BOOLEAN },
      { name: field, type, layout, fields },
    ];
  return layout === 'run-end'
    ? [
        { name: 'run_ends', type: INT32 },
        { name: 'values', type },
      ]
    : [];
}

function writeField(builder: Builder, field: FieldSpec, position: number): number {
  const { name, layout, fields } = field;
  const children = Field.createChildrenVector(
    builder,
    childrenOf(field).map((child) => writeField(builder, child, position)),
  );
  const [tag, details] = writeType(builder, field);
  const dictionary =
    layout === 'dictionary' && !fields?.length ? writeDictionaryEncoding(builder, position) : 0;
  const nameText = builder.createString(name);
  Field.startField(builder);
  Field.addName(builder, nameText);
  Field.addNullable(builder, name !== 'run_ends');
  Field.addTypeType(builder, tag);
  Field.addType(builder, details);
  Field.addDictionary(builder, dictionary);
  Field.addChildren(builder, children);
  return Field.endField(builder);
}

function writeDictionaryEncoding(builder: Builder, id: number): number {
  const indexType = Int.createInt(builder, 32, true);
  DictionaryEncoding.startDictionaryEncoding(builder);
  DictionaryEncoding.addId(builder, BigInt(id));
  DictionaryEncoding.addIndexType(builder, indexType);
  return DictionaryEncoding.endDictionaryEncoding(builder);
}

function writeType(builder: Builder, { type, layout, fields }: FieldSpec): [Type, number] {
  const bare = (tag: Type): [Type, number] => {
    builder.startObject(0);
    return [tag, builder.endObject()];
  };
  if (fields?.length) return bare(Type.Struct_);
  if (layout === 'run-end') return bare(Type.RunEndEncoded);
  switch (type.kind) {
    case 'null':
      return bare(Type.Null);
    case 'boolean':
      return bare(Type.Bool);
    case 'string':
      return bare(layout === 'view' ? Type.Utf8View : layout === 'large' ? Type.LargeUtf8 : Type.Utf8);
    case 'binary':
      return bare(layout === 'view' ? Type.BinaryView : layout === 'large' ? Type.LargeBinary : Type.Binary);
    case 'integer':
      return [Type.Int, Int.createInt(builder, type.bits, type.signed)];
    case 'float':
      return [Type.FloatingPoint, FloatingPoint.createFloatingPoint(builder, FLOAT_BITS.indexOf(type.bits))];
    case 'decimal':
      return [Type.Decimal, Decimal.createDecimal(builder, type.precision, type.scale, type.bits)];
    case 'fixedBinary':
      return [Type.FixedSizeBinary, FixedSizeBinary.createFixedSizeBinary(builder, type.bytes)];
    case 'date':
      return [Type.Date, DateType.createDate(builder, type.unit === 'day' ? 0 : 1)];
    case 'time':
      return [Type.Time, Time.createTime(builder, TIME_UNITS.indexOf(type.unit), byteWidth(type)! * 8)];
    case 'timestamp': {
      const zone = type.zone === undefined ? 0 : builder.createString(type.zone);
      return [Type.Timestamp, Timestamp.createTimestamp(builder, TIME_UNITS.indexOf(type.unit), zone)];
    }
    case 'duration':
      return [Type.Duration, Duration.createDuration(builder, TIME_UNITS.indexOf(type.unit))];
    case 'interval':
    case 'list':
      throw new Error(`No input column has the type ${typeName(type)}.`);
  }
}
