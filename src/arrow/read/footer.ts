import { malformed } from '../../core/malformed.ts';
import { FlatTable, type FlatVector } from './flatbuffer.ts';
import { checkMetadataSize } from './limits.ts';
import { readSchema, type Schema } from './schema.ts';

export const FILE_MAGIC = 'ARROW1';
/** A file ends with the length of its footer, and the magic. */
const TRAILER_BYTES = 4 + FILE_MAGIC.length;
const BLOCK_BYTES = 24;

export interface RandomAccess {
  readonly size: number;
  /** The range must lie within `size`. */
  read(position: number, length: number): Buffer;
}

/** Where one message of a file lies. */
export interface Block {
  readonly kind: 'dictionary' | 'records';
  readonly position: number;
  readonly metadataBytes: number;
  readonly bodyBytes: number;
}

/** A `Footer` of File.fbs. */
export interface Footer {
  readonly schema: Schema;
  /** All dictionaries first, wherever they lie. */
  readonly blocks: Iterator<Block>;
}

export function readFooter(file: RandomAccess): Footer {
  const trailer = file.size - TRAILER_BYTES;
  if (trailer < FILE_MAGIC.length || !hasMagicAt(file, trailer + 4)) {
    throw malformed('The input starts as an Arrow file, but ends before its footer');
  }
  const length = file.read(trailer, 4).readInt32LE();
  if (length < 0 || length > trailer) throw malformed("The file's footer has an impossible length");
  checkMetadataSize("The file's footer", length);
  const bytes = Buffer.from(file.read(trailer - length, length));
  const footer = new FlatTable(bytes);
  const schema = footer.table(1);
  if (schema === undefined) throw malformed("The file's footer has no schema");
  const lists = { dictionary: footer.vector(2, BLOCK_BYTES), records: footer.vector(3, BLOCK_BYTES) };
  return { schema: readSchema(schema, bytes), blocks: readBlocks(file, lists, trailer - length) };
}

function* readBlocks(
  file: RandomAccess,
  lists: Record<Block['kind'], FlatVector>,
  footerStart: number,
): Iterator<Block> {
  let total = 0;
  let lastEnd = 0;
  for (const kind of ['dictionary', 'records'] as const) {
    const list = lists[kind];
    for (let i = 0; i < list.length; i++) {
      const [position, metadataBytes, bodyBytes] = [list.int64(i), list.int32(i, 8), list.int64(i, 16)];
      const end = position + metadataBytes + bodyBytes;
      // Blocks that overlap could make a small file any amount of work.
      total += metadataBytes + bodyBytes;
      if (position < 0 || metadataBytes < 8 || bodyBytes < 0 || Math.max(end, total) > footerStart) {
        throw malformed("The file's footer lists batches that the file has no room for");
      }
      checkMetadataSize("A message's metadata", metadataBytes);
      lastEnd = Math.max(lastEnd, end);
      yield { kind, position, metadataBytes, bodyBytes };
    }
  }
  // The footer of one file can fit the batches of another that was put before it, and so hide its own.
  const tail = file.size - footerStart - FILE_MAGIC.length;
  if (
    [0, 4, 8].some((marker) => lastEnd + marker < footerStart && hasMagicAt(file, lastEnd + marker + tail))
  ) {
    throw malformed('The input is several Arrow files, and only streams can be sent back to back');
  }
}

function hasMagicAt(file: RandomAccess, position: number): boolean {
  return file.read(position, FILE_MAGIC.length).toString('latin1') === FILE_MAGIC;
}
