import { SwissaggError } from '../../core/errors.ts';
import { malformed } from '../../core/malformed.ts';
import { FlatTable } from './flatbuffer.ts';
import { BatchHeader } from './record-batch.ts';
import { readSchema, type Schema } from './schema.ts';

/** Since Arrow 0.15, this word comes before the length of each message. */
export const CONTINUATION = -1;

/** A `Message` of Message.fbs. A batch's header is a view of the bytes that it was read from. */
export type Message = { readonly bodyBytes: number } & (
  | { readonly kind: 'schema'; readonly schema: Schema }
  | { readonly kind: 'records'; readonly header: BatchHeader }
  | {
      readonly kind: 'dictionary';
      readonly header: BatchHeader;
      readonly id: bigint;
      readonly isDelta: boolean;
    }
);

const V4 = 3;
const V5 = 4;

export function readMessage(bytes: Buffer): Message {
  const message = new FlatTable(bytes);
  const version = message.int16(0);
  const header = message.table(2);
  const bodyBytes = message.int64(3);
  if (header === undefined) throw malformed('A message has no header');
  if (bodyBytes < 0 || !Number.isSafeInteger(bodyBytes))
    throw malformed('A message has an impossible length');
  if (version !== V4 && version !== V5) {
    throw new SwissaggError(
      'unsupported_arrow',
      `The input has Arrow metadata version ${version + 1}. Rewrite it with version 4 or 5 (Arrow 0.8 or later).`,
    );
  }
  switch (message.uint8(1)) {
    case 1:
      return { kind: 'schema', bodyBytes, schema: readSchema(header, bytes) };
    case 2: {
      const data = header.table(1);
      if (data === undefined) throw malformed('A dictionary batch has no data');
      return {
        kind: 'dictionary',
        bodyBytes,
        header: new BatchHeader(data, bodyBytes, version === V4),
        id: header.bigInt64(0),
        isDelta: header.uint8(2) !== 0,
      };
    }
    case 3:
      return { kind: 'records', bodyBytes, header: new BatchHeader(header, bodyBytes, version === V4) };
    default:
      throw new SwissaggError(
        'unsupported_arrow',
        'The input has a message that is no schema, dictionary or record batch, such as a tensor. Send a table.',
      );
  }
}
