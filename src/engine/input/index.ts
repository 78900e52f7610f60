import { type FileHandle, open } from 'node:fs/promises';
import { lineage } from '../../arrow/read/schema.ts';
import { SNIFF_BYTES, sniff } from '../../arrow/read/sniff.ts';
import { SwissaggError } from '../../core/errors.ts';
import type { Input } from '../api.ts';
import type { Session } from '../session.ts';
import { readBatches } from './batches.ts';
import { ChunkCursor, StoreCursor } from './cursors.ts';
import { FileMessages, type Messages, StreamMessages } from './messages.ts';
import type { Source } from './source.ts';
import { FileStore, MemoryStore, type Store } from './stores.ts';
import { streamOf } from './table.ts';

export type { Source } from './source.ts';

type Cleanup = () => void | Promise<void>;

/** Reads as far as the schema. If that fails, there is nothing to close. */
export async function openSource(session: Session, input: Input): Promise<Source> {
  const cleanups: Cleanup[] = [];
  const close = async (): Promise<void> => {
    for (const cleanup of cleanups.splice(0).reverse()) await cleanup();
  };
  try {
    const messages = await openMessages(session, input, cleanups);
    const { schema } = messages;
    return {
      fields: schema.fields,
      metadata: schema.metadata,
      layoutOf: (column) => lineage(schema, column).at(-1)!.layout!,
      batches: (columns, onStream) => readBatches(session, messages, columns, onStream),
      close,
    };
  } catch (error) {
    await close();
    throw error;
  }
}

export async function reading<T>(
  session: Session,
  input: Input,
  read: (source: Source) => Promise<T>,
): Promise<T> {
  const source = await openSource(session, input);
  try {
    return await read(source);
  } finally {
    await source.close();
  }
}

async function openMessages(session: Session, input: Input, cleanups: Cleanup[]): Promise<Messages> {
  if (input instanceof Uint8Array) return openStore(new MemoryStore(input));
  if (input instanceof ArrayBuffer) return openStore(new MemoryStore(new Uint8Array(input)));
  if (input instanceof Blob) return openChunks(session, input.stream(), cleanups);
  if (Array.isArray(input)) return openChunks(session, oneByOne(input), cleanups);
  if (typeof input === 'object' && input !== null) {
    // Before the path, which Node's file streams have too.
    if (Symbol.asyncIterator in input) return openChunks(session, input, cleanups);
    if ('path' in input) return openPath(session, input.path, cleanups);
    if ('batches' in input) return openChunks(session, await streamOf(input), cleanups);
  }
  throw new SwissaggError(
    'not_arrow',
    'The input must be Arrow IPC bytes, an array or async iterable of them, a Blob, a Table, or { path } for a file.',
  );
}

async function* oneByOne(chunks: readonly Uint8Array[]): AsyncIterable<Uint8Array> {
  yield* chunks;
}

function openStore(store: Store): Messages | Promise<Messages> {
  const format = sniff(store.read(0, Math.min(SNIFF_BYTES, store.size)));
  return format === 'file' ? new FileMessages(store) : StreamMessages.open(new StoreCursor(store));
}

async function openChunks(
  session: Session,
  chunks: AsyncIterable<Uint8Array>,
  cleanups: Cleanup[],
): Promise<Messages> {
  const cursor = new ChunkCursor(session, chunks);
  cleanups.push(() => cursor.close());
  if (sniff(await cursor.peek(SNIFF_BYTES)) === 'stream') return StreamMessages.open(cursor);
  // Only its footer says what a file holds, and that comes last.
  const { store, release } = await cursor.rest();
  cleanups.push(release);
  return new FileMessages(store);
}

async function openPath(session: Session, path: string, cleanups: Cleanup[]): Promise<Messages> {
  const handle = await openFile(path);
  cleanups.push(() => handle.close());
  const status = await handle.stat();
  if (status.isDirectory())
    throw new SwissaggError('not_arrow', `${path} is a directory. Name an Arrow file.`);
  if (!status.isFile()) return openChunks(session, handle.createReadStream(), cleanups);
  const file = {
    // Asked for anew each time: it turns to -1 on closing, when the number may go to another file.
    get descriptor(): number {
      return handle.fd;
    },
  };
  return openStore(new FileStore(file, status.size));
}

async function openFile(path: string): Promise<FileHandle> {
  try {
    return await open(path);
  } catch (cause) {
    const { code } = cause as NodeJS.ErrnoException;
    throw new SwissaggError(
      'not_found',
      `${path} cannot be opened (${code}). Check its name and permissions.`,
      { cause },
    );
  }
}
