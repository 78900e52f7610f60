import { SwissaggError } from '../core/errors.ts';
import { type Arena, MAX_OWNERS } from '../memory/arena.ts';
import { Executor } from './jobs.ts';
import type { Settings } from './settings.ts';
import { Threads } from './threads.ts';

/** What a pool knows of a session. */
export interface Tenant {
  /** Memory that it is likely to want. */
  readonly claim: number;
  stop(reason: SwissaggError): void;
}

/** An arena, the threads that work in it, and the sessions that own its pages. */
export class Pool {
  readonly arena: Arena;
  /** The arena's share of the engine's memory. */
  readonly budget: number;
  readonly settings: Settings;
  readonly threads: Threads;
  /** For tasks too small to repay a trip to another thread. */
  readonly inline: Executor;
  isClosed = false;
  /** By the sessions that have ended. */
  spilledBytes = 0;
  private claimedBytes = 0;
  private readonly tenants = new Map<number, Tenant>();
  private readonly idleOwners = Array.from({ length: MAX_OWNERS - 1 }, (_, i) => MAX_OWNERS - 1 - i);

  constructor(arena: Arena, budget: number, settings: Settings) {
    this.budget = budget;
    this.arena = arena;
    this.settings = settings;
    this.threads = new Threads(arena, settings.threads);
    this.inline = new Executor(arena);
  }

  get openSessions(): number {
    return this.tenants.size;
  }

  /** The share of the budget that is held, or is likely to be soon. */
  get load(): number {
    return Math.max(this.arena.heldBytes(), this.claimedBytes) / this.budget;
  }

  /** Returns the owner of the tenant's pages. */
  admit(tenant: Tenant): number {
    const owner = this.idleOwners.pop();
    if (owner === undefined) {
      throw new SwissaggError('unavailable', 'Too many queries are open at once. Try again shortly.');
    }
    this.tenants.set(owner, tenant);
    this.claimedBytes += tenant.claim;
    return owner;
  }

  release(owner: number): void {
    this.claimedBytes -= this.tenants.get(owner)!.claim;
    this.tenants.delete(owner);
    this.arena.freeAll(owner);
    this.idleOwners.push(owner);
  }

  /** Fails every open session with `reason`, and ends the threads. */
  async close(reason = engineClosed()): Promise<void> {
    this.isClosed = true;
    for (const tenant of this.tenants.values()) tenant.stop(reason);
    await this.threads.close();
  }
}

export function engineClosed(): SwissaggError {
  return new SwissaggError('unavailable', 'The engine has been closed. Run the query on another.');
}
