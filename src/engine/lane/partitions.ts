import type { Span } from '../../core/vectors.ts';
import { PARTITIONS } from '../../kernel/keys/hash.ts';
import { Cursor } from '../../kernel/partitions/scatter.ts';
import { struct } from '../../kernel/runtime/struct.ts';
import type { Lease } from '../../memory/lease.ts';

/** A partition's chunks are a list, newest first. `closedBytes` counts the records of all but the newest. */
const Chain = struct('newest', 'closedBytes');

/** The start of a chunk. `end` is set once no more records go into it. */
const Chunk = struct('previous', 'end');

/**
 * One lane's records of one kind, by partition. Between its own tasks any thread may take a partition,
 * since different partitions share nothing.
 */
export class Partitions {
  static readonly bytes = PARTITIONS * (Cursor.bytes + Chain.bytes);
  private readonly lease: Lease;
  private readonly address: number;

  constructor(lease: Lease, address: number) {
    this.lease = lease;
    this.address = address;
  }

  /** Starts a chunk with room for a record of `bytes`. */
  extend(partition: number, bytes: number): void {
    const chunk = Chunk.view(this.lease.arena, this.lease.allocate(Chunk.bytes + bytes));
    const cursor = this.cursor(partition);
    chunk.previous = this.close(partition);
    this.chain(partition).newest = chunk.address;
    cursor.next = chunk.address + Chunk.bytes;
    cursor.end = chunk.address + this.lease.capacityOf(chunk.address);
  }

  bytesIn(partition: number): number {
    const { newest, closedBytes } = this.chain(partition);
    return newest === 0 ? 0 : closedBytes + this.cursor(partition).next - newest - Chunk.bytes;
  }

  /** Empties a partition and returns its records, oldest first. Each span goes to `freeRecords` after use. */
  take(partition: number): Span[] {
    const spans: Span[] = [];
    for (let address = this.close(partition); address !== 0; ) {
      const chunk = Chunk.view(this.lease.arena, address);
      spans.push({ address: address + Chunk.bytes, length: chunk.end - address - Chunk.bytes });
      address = chunk.previous;
    }
    const [cursor, chain] = [this.cursor(partition), this.chain(partition)];
    cursor.next = cursor.end = chain.newest = chain.closedBytes = 0;
    return spans.reverse();
  }

  private close(partition: number): number {
    const chain = this.chain(partition);
    if (chain.newest !== 0) {
      chain.closedBytes = this.bytesIn(partition);
      Chunk.view(this.lease.arena, chain.newest).end = this.cursor(partition).next;
    }
    return chain.newest;
  }

  private cursor(partition: number): ReturnType<typeof Cursor.view> {
    return Cursor.view(this.lease.arena, this.address + partition * Cursor.bytes);
  }

  private chain(partition: number): ReturnType<typeof Chain.view> {
    return Chain.view(this.lease.arena, this.address + PARTITIONS * Cursor.bytes + partition * Chain.bytes);
  }
}

/** Room for records from elsewhere, which is then freed like any others. */
export function allocateRecords(lease: Lease, length: number): Span {
  return { address: lease.allocate(Chunk.bytes + length) + Chunk.bytes, length };
}

export function freeRecords(lease: Lease, records: Span): void {
  lease.free(records.address - Chunk.bytes);
}
