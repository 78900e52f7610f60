import type { Batch, Vector } from '../../core/vectors.ts';
import type { Session } from '../session.ts';

const ALIGNMENT = 64;

export function aligned(bytes: number): number {
  return Math.ceil(bytes / ALIGNMENT) * ALIGNMENT;
}

/** Pages that go back when their last user lets go. It starts with one user: whoever made it. */
export class Holding {
  private readonly session: Session;
  private readonly addresses: number[] = [];
  private readonly kept: Holding[] = [];
  private users = 1;
  /** Bytes of its own pages that no batch has been charged with. */
  private uncharged = 0;
  private next = 0;
  private end = 0;
  private expected: number;

  /** The first `expected` bytes that are asked for come out of a single allocation. */
  constructor(session: Session, expected = 0) {
    this.session = session;
    this.expected = expected;
  }

  allocate(bytes: number): number {
    if (this.end === 0 || this.next + bytes > this.end) {
      const { lease } = this.session;
      this.next = lease.allocate(Math.max(bytes, this.expected));
      this.end = this.next + lease.capacityOf(this.next);
      this.expected = 0;
      this.addresses.push(this.next);
      this.uncharged += lease.arena.sizeOf(this.next);
    }
    const address = this.next;
    this.next += aligned(bytes);
    return address;
  }

  /** Keeps `other` alive for as long as this is. */
  keep(other: Holding): void {
    other.users++;
    this.kept.push(other);
  }

  release(): void {
    // A session that has stopped returns all its pages by itself, and they may have a new owner by now.
    if (--this.users !== 0 || this.session.isStopped) return;
    for (const address of this.addresses) this.session.lease.free(address);
    for (const other of this.kept) other.release();
  }

  /** Hands the maker's share over to a batch whose rows take about `rowBytes`. */
  toBatch(rows: number, vectors: readonly Vector[], rowBytes: number): Batch {
    return { rows, vectors, bytes: Math.max(rowBytes, this.charge()), release: () => this.release() };
  }

  /** Shared pages count for the first batch to use them, so that a few rows cannot hide a large dictionary. */
  charge(): number {
    const own = this.uncharged;
    this.uncharged = 0;
    return this.kept.reduce((bytes, other) => bytes + other.charge(), own);
  }
}
