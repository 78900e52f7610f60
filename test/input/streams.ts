import { Schema } from 'apache-arrow';
import { Block } from 'apache-arrow/fb/block';
import { Footer } from 'apache-arrow/fb/footer';
import { Message } from 'apache-arrow/fb/message';
import { MessageHeader } from 'apache-arrow/fb/message-header';
import { MetadataVersion } from 'apache-arrow/fb/metadata-version';
import { Message as DecodedMessage } from 'apache-arrow/ipc/metadata/message';
import { Builder, ByteBuffer } from 'flatbuffers';
import type { DataType } from '../../src/core/types.ts';
import { encodeArray } from '../support/encode.ts';
import { type ArrayData, batchMessage, dictionaryMessage, schemaMessage } from '../support/messages.ts';
import { column, type Layout, TYPES, type Value } from '../support/table.ts';

// Small streams and files put together by hand, with one column named k.

export const schemaOf = (type: DataType, layout?: Layout) => schemaMessage([{ name: 'k', type, layout }]);
export const arrayOf = (type: DataType, values: Value[], layout?: Layout) =>
  encodeArray(column(type, values, layout));
export const batchOf = (array: ArrayData) => batchMessage(array.length, [array]);
export const join = (...parts: Uint8Array[]) => Buffer.concat(parts);
export const int32s = (...values: number[]) => new Uint8Array(Int32Array.from(values).buffer);
export const NO_NULLS = new Uint8Array();

export const CODED = schemaOf(TYPES.string, 'dictionary');
export const entries = (...values: Value[]) => dictionaryMessage(0, arrayOf(TYPES.string, values));
export const delta = (...values: Value[]) => dictionaryMessage(0, arrayOf(TYPES.string, values), true);
export const indices = (...values: Value[]) => batchOf(arrayOf(TYPES.int32, values));

export function strings(offsets: number[], data: string | number[], validity?: number): Uint8Array {
  const bitmap = validity === undefined ? NO_NULLS : Uint8Array.of(validity);
  const buffers = [bitmap, int32s(...offsets), Buffer.from(data as string)];
  return batchOf({ length: offsets.length - 1, nulls: bitmap.length, buffers });
}

/** A file that holds `parts` after its magic, and whose footer lists the messages `listed`. */
export function fileOf(schemaBytes: Uint8Array, parts: Uint8Array[], listed: Uint8Array[]): Buffer {
  const magic = Buffer.from('ARROW1\0\0');
  const builder = new Builder();
  const headerOf = (message) => Message.getRootAsMessage(new ByteBuffer(message.subarray(8)));
  const blocks = (kind: MessageHeader): number => {
    const messages = listed.filter((message) => headerOf(message).headerType() === kind);
    Footer.startRecordBatchesVector(builder, messages.length);
    for (const message of messages.toReversed()) {
      const position = join(magic, ...parts.slice(0, parts.indexOf(message))).length;
      const body = headerOf(message).bodyLength();
      Block.createBlock(builder, BigInt(position), message.length - Number(body), body);
    }
    return builder.endVector();
  };
  const schema = (Schema as never as { encode }).encode(
    builder,
    DecodedMessage.decode(schemaBytes.subarray(8)).header(),
  );
  const [dictionaries, batches] = [blocks(MessageHeader.DictionaryBatch), blocks(MessageHeader.RecordBatch)];
  Footer.startFooter(builder);
  Footer.addVersion(builder, MetadataVersion.V5);
  Footer.addSchema(builder, schema);
  Footer.addDictionaries(builder, dictionaries);
  Footer.addRecordBatches(builder, batches);
  builder.finish(Footer.endFooter(builder));
  const footer = builder.asUint8Array();
  return join(magic, ...parts, footer, int32s(footer.length), magic.subarray(0, 6));
}
