import { SLACK } from '../core/vectors.ts';
import type { Arena } from './arena.ts';

/** One request's share of an arena. Any thread can make one from the owner's number. */
export class Lease {
  readonly arena: Arena;
  readonly owner: number;

  constructor(arena: Arena, owner: number) {
    this.arena = arena;
    this.owner = owner;
  }

  /** Whole pages with room for `bytes` and the slack after them. They are not cleared. */
  allocate(bytes: number): number {
    return this.arena.allocate(this.owner, bytes + SLACK);
  }

  allocateZeroed(bytes: number): number {
    const address = this.allocate(bytes);
    this.arena.clear(address, bytes);
    return address;
  }

  /** How many bytes the allocation at `address` has room for, which may be more than were asked for. */
  capacityOf(address: number): number {
    return this.arena.sizeOf(address) - SLACK;
  }

  /** Address 0 stands for nothing, and freeing it does nothing. */
  free(address: number): void {
    if (address !== 0) this.arena.free(address);
  }

  get heldBytes(): number {
    return this.arena.heldBytes(this.owner);
  }

  get peakBytes(): number {
    return this.arena.peakBytes(this.owner);
  }
}
