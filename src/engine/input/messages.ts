import { type Block, readFooter } from '../../arrow/read/footer.ts';
import { checkMetadataSize, LIMITS } from '../../arrow/read/limits.ts';
import { CONTINUATION, type Message, readMessage } from '../../arrow/read/message.ts';
import type { Extent } from '../../arrow/read/record-batch.ts';
import type { Schema } from '../../arrow/read/schema.ts';
import { malformed } from '../../core/malformed.ts';
import { type Cursor, cutShort, StoreCursor } from './cursors.ts';
import type { Loan, Store } from './stores.ts';

/** The messages that follow an input's schema. Each one's body must be taken before the next is asked for. */
export interface Messages {
  readonly schema: Schema;
  /** How many bytes of the input are known to exist. */
  readonly bytesSeen: number;
  next(): Promise<Message | undefined>;
  body(message: Message, extents: readonly Extent[]): Loan | Promise<Loan>;
}

const MAX_PADDING = 64;

/** A message with its framing: `marker` for one that ends a stream, undefined where the input ends. */
async function readFrame(cursor: Cursor): Promise<Message | 'marker' | undefined> {
  const first = await cursor.take(4);
  if (first.length === 0) return undefined;
  let length = readLength(first);
  // A bare length is the old framing, unless it is so large that it must be something else.
  const isBare = length !== CONTINUATION;
  if (!isBare) length = readLength(await cursor.take(4));
  if (length === 0) return 'marker';
  if (length < 0 || (isBare && length > LIMITS.metadataBytes))
    throw malformed(`What follows byte ${cursor.position - 4} is not an Arrow message`);
  checkMetadataSize("A message's metadata", length);
  const metadata = await cursor.take(length);
  if (metadata.length < length) throw cutShort("a message's metadata", length, metadata.length);
  return readMessage(metadata);
}

function readLength(word: Buffer): number {
  if (word.length < 4) throw cutShort("a message's length", 4, word.length);
  return word.readInt32LE();
}

export class StreamMessages implements Messages {
  readonly schema: Schema;
  private readonly cursor: Cursor;

  static async open(cursor: Cursor): Promise<StreamMessages> {
    const first = await readFrame(cursor);
    if (typeof first !== 'object' || first.kind !== 'schema') {
      throw malformed('The stream does not begin with a schema');
    }
    (await cursor.body(first.bodyBytes, [])).release();
    return new StreamMessages(cursor, first.schema);
  }

  private constructor(cursor: Cursor, schema: Schema) {
    this.cursor = cursor;
    this.schema = schema;
  }

  get bytesSeen(): number {
    return this.cursor.position;
  }

  async next(): Promise<Message | undefined> {
    let frame = await readFrame(this.cursor);
    if (frame !== 'marker') return frame;
    const end = this.cursor.position;
    // Zeros that pad the end read as more markers.
    while (frame === 'marker' && this.cursor.position - end <= MAX_PADDING)
      frame = await readFrame(this.cursor);
    if (frame === undefined || (frame !== 'marker' && frame.kind === 'schema')) return frame;
    throw malformed(`The stream ends at byte ${end}, and what follows is not another stream`);
  }

  body({ bodyBytes }: Message, extents: readonly Extent[]): Loan | Promise<Loan> {
    return this.cursor.body(bodyBytes, extents);
  }
}

/** Exactly the messages that a file's footer lists. */
export class FileMessages implements Messages {
  readonly schema: Schema;
  readonly bytesSeen: number;
  private readonly blocks: Iterator<Block>;
  private readonly cursor: StoreCursor;
  private readonly dictionaries = new Set<bigint>();

  constructor(store: Store) {
    const { schema, blocks } = readFooter(store);
    this.schema = schema;
    this.blocks = blocks;
    this.bytesSeen = store.size;
    this.cursor = new StoreCursor(store);
  }

  async next(): Promise<Message | undefined> {
    const { done, value: block } = this.blocks.next();
    if (done) return undefined;
    this.cursor.position = block.position;
    const message = await readFrame(this.cursor);
    const bodyStart = block.position + block.metadataBytes;
    const isListed = typeof message === 'object' && message.kind === block.kind;
    if (!isListed || this.cursor.position > bodyStart || message.bodyBytes > block.bodyBytes) {
      throw malformed(`The file's footer does not agree with the message at byte ${block.position}`);
    }
    if (message.kind === 'dictionary' && !message.isDelta) {
      if (this.dictionaries.has(message.id))
        throw malformed('A dictionary is replaced, which only a stream may do');
      this.dictionaries.add(message.id);
    }
    this.cursor.position = bodyStart;
    return message;
  }

  body({ bodyBytes }: Message, extents: readonly Extent[]): Loan {
    return this.cursor.body(bodyBytes, extents);
  }
}
