import { MIB } from '../../arrow/read/limits.ts';
import type { Extent } from '../../arrow/read/record-batch.ts';
import { SwissaggError } from '../../core/errors.ts';
import { malformed } from '../../core/malformed.ts';
import type { Session } from '../session.ts';
import { Spool } from './spool.ts';
import { borrow, type Loan, MemoryStore, type Store } from './stores.ts';

/** Reads an input from front to back. What it returns is valid until it is next called. */
export interface Cursor {
  readonly position: number;
  /** The next `length` bytes, or fewer if the input ends. */
  take(length: number): Buffer | Promise<Buffer>;
  /** Passes a message's body, and points `extents` at where their bytes can be had. */
  body(length: number, extents: readonly Extent[]): Loan | Promise<Loan>;
}

export function cutShort(part: string, wanted: number, found: number): SwissaggError {
  return malformed(`The input ends inside ${part}: ${wanted} bytes were expected, and ${found} came`);
}

export class StoreCursor implements Cursor {
  position: number;
  private readonly loan: Loan;

  constructor(store: Store, position = 0) {
    this.loan = borrow(store);
    this.position = position;
  }

  get remaining(): number {
    return this.loan.store.size - this.position;
  }

  take(length: number): Buffer {
    const bytes = this.loan.store.read(this.position, Math.min(length, this.remaining));
    this.position += bytes.length;
    return bytes;
  }

  body(length: number, extents: readonly Extent[]): Loan {
    if (length > this.remaining) throw cutShort("a message's body", length, this.remaining);
    for (const extent of extents) extent.position += this.position;
    this.position += length;
    return this.loan;
  }
}

/** A message may hold this share of the budget in memory. */
const MESSAGE_SHARE = 1 / 4;
const FILE_IN_MEMORY = 16 * MIB;

export class ChunkCursor implements Cursor {
  private readonly session: Session;
  private readonly chunks: AsyncIterator<Uint8Array>;
  private chunk = cursorOver(Buffer.alloc(0));
  /** Bytes that were peeked at, and come before the next chunk. */
  private setAside: StoreCursor | undefined;
  private received = 0;
  private spool: Spool | undefined;
  private closed = false;

  constructor(session: Session, chunks: AsyncIterable<Uint8Array>) {
    this.session = session;
    this.chunks = chunks[Symbol.asyncIterator]();
  }

  get position(): number {
    return this.received - this.chunk.remaining;
  }

  take(length: number): Buffer | Promise<Buffer> {
    return length <= this.chunk.remaining ? this.chunk.take(length) : this.assemble(length);
  }

  /** Call it at most once. */
  async peek(length: number): Promise<Buffer> {
    const head = await this.assemble(length);
    this.setAside = this.chunk;
    this.received -= this.chunk.remaining;
    this.chunk = cursorOver(head);
    return head;
  }

  body(length: number, extents: readonly Extent[]): Loan | Promise<Loan> {
    return length <= this.chunk.remaining ? this.chunk.body(length, extents) : this.gather(length, extents);
  }

  /** All that is left, for reading in any order. */
  async rest(): Promise<Loan> {
    const spool = this.startSpool(Math.min(FILE_IN_MEMORY, this.session.budget * MESSAGE_SHARE));
    do spool.append(this.chunk.take(this.chunk.remaining), 8 * this.received);
    while (await this.advance());
    return spool.finish();
  }

  close(): void {
    this.closed = true;
    this.spool?.close();
    // Not awaited: it would queue behind a read that may never end.
    Promise.resolve(this.chunks.return?.()).catch(() => {});
  }

  /** The buffer grows with what comes, not with what is claimed. */
  private async assemble(length: number): Promise<Buffer> {
    let bytes = Buffer.alloc(0);
    let filled = 0;
    while (filled < length && (this.chunk.remaining > 0 || (await this.advance()))) {
      const piece = this.chunk.take(length - filled);
      if (filled + piece.length > bytes.length) {
        bytes = Buffer.concat([bytes], Math.min(length, 4 * (filled + piece.length)));
      }
      filled += piece.copy(bytes, filled);
    }
    return bytes.subarray(0, filled);
  }

  private async gather(length: number, extents: readonly Extent[]): Promise<Loan> {
    const start = this.position;
    const { ranges, total } = compact(extents);
    const spool = this.startSpool(total <= this.session.budget * MESSAGE_SHARE ? total : 0);
    // The empty range at the end passes whatever follows the last buffer.
    for (const { from, to } of [...ranges, { from: length, to: length }]) {
      for (let at = this.position - start; at < to; at = this.position - start) {
        if (this.chunk.remaining === 0 && !(await this.advance()))
          throw cutShort("a message's body", length, at);
        if (at < from) this.chunk.position += Math.min(from - at, this.chunk.remaining);
        // A claim earns room only in proportion to the bytes that have really come.
        else spool.append(this.chunk.take(to - at), Math.max(4 * MIB, 8 * this.received));
      }
    }
    return spool.finish();
  }

  private startSpool(memoryLimit: number): Spool {
    this.spool = new Spool(this.session, memoryLimit);
    return this.spool;
  }

  private async advance(): Promise<boolean> {
    if (this.setAside !== undefined) {
      this.chunk = this.setAside;
      this.setAside = undefined;
    } else {
      const { done, value } = await this.session.waitFor(this.chunks.next());
      if (this.closed) throw new SwissaggError('cancelled', 'The query was cancelled.');
      if (done) return false;
      if (!ArrayBuffer.isView(value)) {
        throw new SwissaggError(
          'not_arrow',
          'The input yields something other than bytes. Yield Uint8Arrays of Arrow IPC.',
        );
      }
      this.chunk = cursorOver(Buffer.from(value.buffer, value.byteOffset, value.byteLength));
    }
    this.received += this.chunk.remaining;
    return true;
  }
}

function cursorOver(bytes: Buffer): StoreCursor {
  return new StoreCursor(new MemoryStore(bytes));
}

/** The ranges of a body that hold `extents`, in order. Points each extent into those ranges laid end to end. */
function compact(extents: readonly Extent[]): { ranges: { from: number; to: number }[]; total: number } {
  const ranges: { from: number; to: number }[] = [];
  let total = 0;
  for (const extent of extents.toSorted((a, b) => a.position - b.position)) {
    // Starting on a multiple of 8 keeps every buffer as aligned as it was.
    const from = extent.position - (extent.position % 8);
    const previous = ranges.at(-1);
    if (previous === undefined || from > previous.to) {
      if (previous !== undefined) {
        const padding = -previous.to & 7;
        previous.to += padding;
        total += padding;
      }
      ranges.push({ from, to: from });
    }
    const range = ranges.at(-1)!;
    const growth = Math.max(0, extent.position + extent.length - range.to);
    range.to += growth;
    total += growth;
    extent.position += total - range.to;
  }
  return { ranges, total };
}
