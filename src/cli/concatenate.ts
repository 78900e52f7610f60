import { type FileHandle, open } from 'node:fs/promises';
import { FlatTable } from '../arrow/read/flatbuffer.ts';
import { readFooter } from '../arrow/read/footer.ts';
import { SNIFF_BYTES, sniff } from '../arrow/read/sniff.ts';
import { foreignTable } from '../arrow/write/flatbuffer.ts';
import { END_OF_STREAM, message } from '../arrow/write/message.ts';
import { SwissaggError } from '../core/errors.ts';
import { FileStore } from '../engine/input/stores.ts';

export const STDIN = '-';

const READ_BYTES = 2 ** 20;
/** A file ends with its footer, the footer's length, and `ARROW1`. */
const TRAILER_BYTES = 10;
const FOOTER_SCHEMA_FIELD = 1;

/** The files as Arrow streams, back to back. The file format cannot be joined as it is, so it is reframed. */
export async function* concatenate(files: readonly string[]): AsyncGenerator<Uint8Array, void> {
  for (const path of files) {
    if (path === STDIN) {
      yield* process.stdin;
      continue;
    }
    const file = await open(path);
    try {
      yield* asStream(file);
    } catch (error) {
      throw error instanceof SwissaggError
        ? new SwissaggError(error.code, `${path}: ${error.message}`)
        : error;
    } finally {
      await file.close();
    }
  }
}

async function* asStream(file: FileHandle): AsyncGenerator<Uint8Array, void> {
  const status = await file.stat();
  const store = new FileStore({ descriptor: file.fd }, status.size);
  if (!status.isFile() || sniff(store.read(0, Math.min(SNIFF_BYTES, store.size))) !== 'file') {
    yield* file.createReadStream({ highWaterMark: READ_BYTES, autoClose: false });
    return;
  }

  const { blocks } = readFooter(store);
  yield schemaMessage(store);
  for (let block = blocks.next(); !block.done; block = blocks.next()) {
    const { position, metadataBytes, bodyBytes } = block.value;
    const end = position + metadataBytes + bodyBytes;
    for (let at = position; at < end; at += READ_BYTES) yield store.read(at, Math.min(READ_BYTES, end - at));
  }
  yield END_OF_STREAM;
}

/** From the footer, since some writers put no schema message at the start of a file. */
function schemaMessage(store: FileStore): Uint8Array {
  const trailer = store.size - TRAILER_BYTES;
  const length = store.read(trailer, 4).readInt32LE();
  const footer = store.read(trailer - length, length);
  const { position } = new FlatTable(footer).table(FOOTER_SCHEMA_FIELD)!;
  return message('schema', () => foreignTable(footer, position), 0);
}
