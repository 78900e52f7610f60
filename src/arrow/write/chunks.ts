/** A chunk is handed over once it holds this much. */
export const CHUNK_BYTES = 256 * 1024;

/** Small enough to come from Node's buffer pool, so that a small result allocates nothing. */
const FIRST_CAPACITY = 2048;

/** Collects output. What it hands over is the caller's to keep, unlike a view of the arena. */
export class ChunkBuffer {
  bytes: Buffer;
  length = 0;

  constructor(capacity = FIRST_CAPACITY) {
    this.bytes = Buffer.allocUnsafe(capacity);
  }

  /** Makes room for `count` more bytes, and returns `bytes`, which may have moved. */
  reserve(count: number): Buffer {
    if (this.length + count > this.bytes.length) this.grow(this.length + count);
    return this.bytes;
  }

  append(piece: Uint8Array): void {
    if (piece.length === 0) return;
    // Of all ways to copy out of shared memory, only `fill` is quick whatever the alignment.
    this.reserve(piece.length).fill(piece, this.length, this.length + piece.length);
    this.length += piece.length;
  }

  take(): Buffer {
    const chunk = this.bytes.subarray(0, this.length);
    this.bytes = this.bytes.subarray(this.length);
    this.length = 0;
    return chunk;
  }

  private grow(needed: number): void {
    // A result that has outgrown a few small steps will fill whole chunks, and a row may pass the mark.
    const capacity = needed <= CHUNK_BYTES / 16 ? 4 * needed : Math.max(1.125 * CHUNK_BYTES, 1.125 * needed);
    const bytes = Buffer.allocUnsafe(Math.ceil(capacity));
    this.bytes.copy(bytes, 0, 0, this.length);
    this.bytes = bytes;
  }
}

/** Copies short-lived pieces into chunks. All but the last hold exactly `CHUNK_BYTES`. A known `length` saves room. */
export function* toChunks(pieces: Iterable<Uint8Array>, length?: number): Generator<Uint8Array, void> {
  let buffer = new ChunkBuffer(length && Math.min(length, CHUNK_BYTES));
  for (let piece of pieces) {
    while (buffer.length + piece.length >= CHUNK_BYTES) {
      const room = CHUNK_BYTES - buffer.length;
      buffer.append(piece.subarray(0, room));
      piece = piece.subarray(room);
      yield buffer.take();
      buffer = new ChunkBuffer(CHUNK_BYTES);
    }
    buffer.append(piece);
  }
  if (buffer.length > 0) yield buffer.take();
}
