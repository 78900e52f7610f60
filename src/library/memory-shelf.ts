import type { Shelf, Snapshot } from '../engine/live/shelf.ts';

/** Pieces on the JavaScript heap. Its ledger remembers which they are, and it takes no idempotency keys. */
export class MemoryShelf implements Shelf {
  private readonly pieces = new Map<number, readonly Uint8Array[]>();
  private lastId = 0;

  async stage(chunks: Iterable<Uint8Array>): Promise<number> {
    // A chunk may be the start of a much larger buffer.
    const copies = Array.from(chunks, (chunk) => new Uint8Array(chunk));
    this.pieces.set(++this.lastId, copies);
    return this.lastId;
  }

  async commit(): Promise<void> {}

  discard(ids: readonly number[]): void {
    for (const id of ids) this.pieces.delete(id);
  }

  snapshot(): Snapshot {
    const pieces = new Map(this.pieces);
    return { read: ({ id }) => pieces.get(id)!, close: () => {} };
  }

  receipt(): undefined {
    return undefined;
  }

  clear(): void {
    this.pieces.clear();
  }
}
