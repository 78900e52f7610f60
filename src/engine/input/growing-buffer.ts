import type { Session } from '../session.ts';
import { Holding } from './holding.ts';

/** Bytes in the arena that move when they outgrow their pages. Whoever kept the old holding can go on reading. */
export class GrowingBuffer {
  holding: Holding;
  address = 0;
  length = 0;
  private readonly session: Session;
  private capacity = 0;

  constructor(session: Session) {
    this.session = session;
    this.holding = new Holding(session);
  }

  /** Adds `bytes` bytes and returns their address. If it has to move, it makes room for `capacity` in all. */
  extend(bytes: number, capacity = 2 * this.capacity): number {
    if (this.address === 0 || this.length + bytes > this.capacity) {
      const { lease } = this.session;
      const holding = new Holding(this.session);
      const address = holding.allocate(Math.max(this.length + bytes, capacity));
      lease.arena.bytes.copyWithin(address, this.address, this.address + this.length);
      this.holding.release();
      this.holding = holding;
      this.address = address;
      this.capacity = lease.capacityOf(address);
    }
    this.length += bytes;
    return this.address + this.length - bytes;
  }
}
