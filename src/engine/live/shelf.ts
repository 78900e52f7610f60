import type { Extent } from '../states/header.ts';

/**
 * Stored states with no key in common, which stand at one place in an aggregation's input. Since a piece
 * knows that place, any pieces can be merged, in any order.
 */
export interface Piece extends Extent {
  readonly id: number;
  /** Its keys are of this bucket, out of `buckets`. */
  readonly bucket: number;
  readonly buckets: number;
  /** What its row 0 is in the whole input. */
  readonly firstRow: number;
  readonly states: number;
  readonly groups: number;
  readonly bytes: number;
}

/** What happens to an aggregation in one step. */
export interface Change {
  readonly added: readonly Piece[];
  readonly removed?: readonly Piece[];
  /** The input's types, if this change fixes them. */
  readonly input?: string;
  /** The fingerprint of each append that has an idempotency key. */
  readonly receipts?: ReadonlyMap<string, string>;
}

/** Where one aggregation's pieces are kept. */
export interface Shelf {
  /** Takes a piece's bytes, and gives its id. They count for nothing until a change adds the piece. */
  stage(chunks: Iterable<Uint8Array>): Promise<number>;
  /** All or nothing. The bytes of a removed piece stay until they are discarded. */
  commit(change: Change): Promise<void>;
  /** For pieces that were removed, or never added. */
  discard(ids: readonly number[]): void;
  /** The bytes that are there now, whatever happens until it is closed. */
  snapshot(): Snapshot;
  receipt(key: string): string | undefined;
}

export interface Snapshot {
  read(piece: Piece): Iterable<Uint8Array>;
  close(): void;
}
