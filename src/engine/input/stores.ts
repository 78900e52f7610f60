import { readSync } from 'node:fs';
import type { RandomAccess } from '../../arrow/read/footer.ts';
import type { Selection } from '../../arrow/read/record-batch.ts';
import { malformed } from '../../core/malformed.ts';
import type { Arena } from '../../memory/arena.ts';
import type { Session } from '../session.ts';
import type { Holding } from './holding.ts';

/** Bytes that can be read in any order. */
export interface Store extends RandomAccess {
  /** Set if the bytes lie in the arena already, so that batches can point at them. */
  readonly resident?: { readonly address: number; readonly holding: Holding };
  copy(position: number, length: number, arena: Arena, address: number): void;
}

/** A store, for as long as one message needs it. */
export interface Loan {
  readonly store: Store;
  release(): void;
}

/** The selected buffers of a message, and the store in which they lie. */
export interface Body extends Loan {
  readonly selection: Selection;
}

/** A loan of a store that outlives it. */
export function borrow(store: Store): Loan {
  return { store, release: () => {} };
}

/** The address of a part of the store: where it lies if that is in the arena, or else of a copy. */
export function place(
  { session, store }: { readonly session: Session; readonly store: Store },
  position: number,
  length: number,
  holding: Holding,
): number {
  if (store.resident) return store.resident.address + position;
  const address = holding.allocate(length);
  store.copy(position, length, session.lease.arena, address);
  return address;
}

export class MemoryStore implements Store {
  readonly size: number;
  readonly resident: Store['resident'];
  private readonly bytes: Buffer;

  constructor(bytes: Uint8Array, resident?: Store['resident']) {
    this.bytes = Buffer.isBuffer(bytes) ? bytes : Buffer.from(bytes.buffer, bytes.byteOffset, bytes.length);
    this.size = bytes.length;
    this.resident = resident;
  }

  read(position: number, length: number): Buffer {
    return this.bytes.subarray(position, position + length);
  }

  copy(position: number, length: number, arena: Arena, address: number): void {
    arena.write(address, this.read(position, length));
  }
}

/** Takes over the maker's share of `holding`. */
export function residentLoan(arena: Arena, holding: Holding, address: number, size: number): Loan {
  // Each slice is charged with its own part, not the first with all.
  holding.charge();
  const store = new MemoryStore(arena.slice(address, size), { address, holding });
  return { store, release: () => holding.release() };
}

const READ_AHEAD = 16 * 1024;
const MAX_READ = 2 ** 30;

/** Reads block, but each is about a megabyte, and none can land in pages that were given away meanwhile. */
export class FileStore implements Store {
  readonly size: number;
  private readonly file: { readonly descriptor: number };
  /** The latest small read and what follows it, which saves tiny batches a system call for each buffer. */
  private window = Buffer.alloc(0);
  private windowStart = 0;

  constructor(file: { readonly descriptor: number }, size: number) {
    this.file = file;
    this.size = size;
  }

  read(position: number, length: number): Buffer {
    if (!this.isInWindow(position, length)) {
      this.window = Buffer.allocUnsafe(Math.max(length, Math.min(READ_AHEAD, this.size - position)));
      this.windowStart = position;
      this.fill(this.window, position);
    }
    return this.window.subarray(position - this.windowStart, position - this.windowStart + length);
  }

  copy(position: number, length: number, arena: Arena, address: number): void {
    if (this.isInWindow(position, length)) arena.write(address, this.read(position, length));
    else this.fill(arena.slice(address, length), position);
  }

  private isInWindow(position: number, length: number): boolean {
    return position >= this.windowStart && position + length <= this.windowStart + this.window.length;
  }

  private fill(target: Buffer, position: number): void {
    for (let done = 0; done < target.length; ) {
      const count = readSync(this.file.descriptor, target.subarray(done, done + MAX_READ), {
        position: position + done,
      });
      if (count === 0) throw malformed('The file shrank while it was being read');
      done += count;
    }
  }
}
