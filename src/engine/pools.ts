import { Arena, MAX_ARENA_BYTES } from '../memory/arena.ts';
import { Pool } from './pool.ts';
import type { Settings } from './settings.ts';

/** An arena is this much larger than its budget: tasks in flight need room while others spill. */
const HEADROOM = 160 * 2 ** 20;

/**
 * The arenas of an engine. One holds at most 4 GiB, so a larger budget is split among several, and the next
 * opens when the others are getting full. A query lives in one.
 */
export class Pools {
  private readonly settings: Settings;
  private readonly most: number;
  private readonly budget: number;
  /** Retired ones stay until their last session ends. */
  private all: Pool[] = [];

  constructor(settings: Settings) {
    const room = MAX_ARENA_BYTES - settings.floor - HEADROOM;
    this.settings = settings;
    this.most = Math.max(1, Math.round(settings.memory / room));
    this.budget = Math.floor(Math.min(room, settings.memory / this.most));
  }

  /** The pool for a new session. */
  choose(): Pool {
    this.all = this.all.filter((pool) => !pool.isRetired || pool.openSessions > 0);
    const working = this.all.filter((pool) => !pool.isRetired);
    const roomy = working.find(({ arena }) => arena.heldBytes() < this.budget / 4);
    if (roomy !== undefined) return roomy;
    if (working.length === this.most) {
      return working.reduce((a, b) => (b.arena.heldBytes() < a.arena.heldBytes() ? b : a));
    }
    const { floor } = this.settings;
    const pool = new Pool(Arena.create(floor, floor + this.budget + HEADROOM), this.budget, this.settings);
    this.all.push(pool);
    return pool;
  }

  total(measure: (pool: Pool) => number): number {
    return this.all.reduce((sum, pool) => sum + measure(pool), 0);
  }

  async close(): Promise<void> {
    await Promise.all(this.all.map((pool) => pool.close()));
  }
}
