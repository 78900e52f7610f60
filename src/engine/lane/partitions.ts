import { SLACK, type Span } from '../../core/vectors.ts';
import { PARTITIONS } from '../../kernel/keys/hash.ts';
import { Cursor } from '../../kernel/partitions/scatter.ts';
import { PAGE_BYTES } from '../../memory/arena.ts';
import type { Lease } from '../../memory/lease.ts';

// This runs for every chunk, so it indexes the arena's words itself rather than through structs.

/** A `Cursor`. */
const [NEXT, END] = [0, 1];
/** After all cursors, each partition's list of chunks: the newest, and the bytes of records in the others. */
const [NEWEST, CLOSED_BYTES] = [2 * PARTITIONS, 2 * PARTITIONS + 1];
/** A chunk starts with the one before it, and the end of its records, which is set when it is closed. */
const [PREVIOUS, RECORDS_END, CHUNK_HEADER] = [0, 1, 8];

/** Chunks double from one page up to this, so that few are needed and small partitions stay small. */
const LARGEST_CHUNK = 4 * PAGE_BYTES;

/**
 * One lane's records of one kind, by partition. Between its own tasks any thread may take a partition,
 * since different partitions share nothing.
 */
export class Partitions {
  static readonly bytes = 2 * PARTITIONS * Cursor.bytes;
  private readonly lease: Lease;
  private readonly words: Uint32Array;
  private readonly first: number;

  constructor(lease: Lease, address: number) {
    this.lease = lease;
    this.words = lease.arena.words;
    this.first = address >>> 2;
  }

  /** Starts a chunk with room for a record of `bytes`. */
  extend(partition: number, bytes: number): void {
    const { words, lease } = this;
    const at = this.first + 2 * partition;
    const newest = words[at + NEWEST]!;
    const doubled = newest === 0 ? 0 : Math.min(LARGEST_CHUNK, 2 * lease.arena.sizeOf(newest)) - SLACK;
    const chunk = lease.allocate(Math.max(CHUNK_HEADER + bytes, doubled));
    words[(chunk >>> 2) + PREVIOUS] = this.close(partition);
    words[at + NEWEST] = chunk;
    words[at + NEXT] = chunk + CHUNK_HEADER;
    words[at + END] = chunk + lease.capacityOf(chunk);
  }

  bytesIn(partition: number): number {
    const { words } = this;
    const at = this.first + 2 * partition;
    const newest = words[at + NEWEST]!;
    return newest === 0 ? 0 : words[at + CLOSED_BYTES]! + words[at + NEXT]! - newest - CHUNK_HEADER;
  }

  /** Empties a partition and returns its records, oldest first. Each span goes to `freeRecords` after use. */
  take(partition: number): Span[] {
    const { words } = this;
    const at = this.first + 2 * partition;
    const spans: Span[] = [];
    for (let chunk = this.close(partition); chunk !== 0; chunk = words[(chunk >>> 2) + PREVIOUS]!) {
      const address = chunk + CHUNK_HEADER;
      spans.push({ address, length: words[(chunk >>> 2) + RECORDS_END]! - address });
    }
    words[at + NEXT] = words[at + END] = words[at + NEWEST] = words[at + CLOSED_BYTES] = 0;
    return spans.reverse();
  }

  private close(partition: number): number {
    const { words } = this;
    const at = this.first + 2 * partition;
    const newest = words[at + NEWEST]!;
    if (newest !== 0) {
      words[at + CLOSED_BYTES] = this.bytesIn(partition);
      words[(newest >>> 2) + RECORDS_END] = words[at + NEXT]!;
    }
    return newest;
  }
}

/** Room for records from elsewhere, which is then freed like any others. */
export function allocateRecords(lease: Lease, length: number): Span {
  return { address: lease.allocate(CHUNK_HEADER + length) + CHUNK_HEADER, length };
}

export function freeRecords(lease: Lease, records: Span): void {
  lease.free(records.address - CHUNK_HEADER);
}
