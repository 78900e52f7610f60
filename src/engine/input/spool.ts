import { LIMITS } from '../../arrow/read/limits.ts';
import { TemporaryFile } from '../../memory/temporary-file.ts';
import type { Session } from '../session.ts';
import { GrowingBuffer } from './growing-buffer.ts';
import { FileStore, type Loan, residentLoan } from './stores.ts';

/** Collects bytes as they arrive: in the arena up to `memoryLimit`, and past it in a temporary file. */
export class Spool {
  size = 0;
  private readonly session: Session;
  private readonly memoryLimit: number;
  private readonly memory: GrowingBuffer;
  private file: TemporaryFile | undefined;

  constructor(session: Session, memoryLimit: number) {
    this.session = session;
    this.memoryLimit = memoryLimit;
    this.memory = new GrowingBuffer(session);
  }

  /** `likelySize` is how much room is worth making, should more be needed. */
  append(bytes: Uint8Array, likelySize: number): void {
    const { arena } = this.session.lease;
    this.size += bytes.length;
    if (this.size <= this.memoryLimit) {
      arena.write(this.memory.extend(bytes.length, Math.min(likelySize, this.memoryLimit)), bytes);
      return;
    }
    if (this.file === undefined) {
      this.file = new TemporaryFile(this.session.spillDirectory, LIMITS.spoolBytes);
      this.file.append(arena.slice(this.memory.address, this.memory.length));
      this.memory.holding.release();
    }
    this.file.append(bytes);
  }

  finish(): Loan {
    const { file, memory } = this;
    if (file !== undefined) return { store: new FileStore(file, file.size), release: () => file.close() };
    return residentLoan(this.session.lease.arena, memory.holding, memory.address, memory.length);
  }

  /** Drops the file, if there is one. Pages go back with the session's. */
  close(): void {
    this.file?.close();
  }
}
