import { Arena, MAX_ARENA_BYTES } from '../memory/arena.ts';
import { Pool } from './pool.ts';
import type { Settings } from './settings.ts';

/** An arena is this much larger than its budget: tasks in flight need room while others spill. */
const HEADROOM = 160 * 2 ** 20;
/** A remainder of the budget that is smaller than this gets no arena. */
const LEAST_BUDGET = 512 * 2 ** 20;
/** From this load on, another arena opens if the budget allows. One large query claims as much. */
export const BUSY_LOAD = 1 / 4;

/**
 * The arenas of an engine. One holds at most 4 GiB, so a larger budget is split among several, and the next
 * opens when the others are busy. A query lives in one.
 */
export class Pools {
  private readonly settings: Settings;
  /** Closed ones stay until their last session ends. */
  private all: Pool[] = [];
  private spilledBefore = 0;

  constructor(settings: Settings) {
    this.settings = settings;
  }

  get spilledBytes(): number {
    return this.spilledBefore + this.total((pool) => pool.spilledBytes);
  }

  /** The pool for a new session. */
  choose(): Pool {
    const { spilledBytes } = this;
    this.all = this.all.filter((pool) => !pool.isClosed || pool.openSessions > 0);
    this.spilledBefore += spilledBytes - this.spilledBytes;
    const working = this.all.filter((pool) => !pool.isClosed);
    const roomy = working.find(({ load }) => load < BUSY_LOAD);
    if (roomy !== undefined) return roomy;
    const unused = working.reduce((bytes, { budget }) => bytes - budget, this.settings.memory);
    if (working.length === 0 || unused >= LEAST_BUDGET) return this.open(unused);
    return working.reduce((a, b) => (b.load < a.load ? b : a));
  }

  total(measure: (pool: Pool) => number): number {
    return this.all.reduce((sum, pool) => sum + measure(pool), 0);
  }

  async close(): Promise<void> {
    await Promise.all(this.all.map((pool) => pool.close()));
  }

  private open(unused: number): Pool {
    const { floor } = this.settings;
    const budget = Math.min(unused, MAX_ARENA_BYTES - floor - HEADROOM);
    const pool = new Pool(Arena.create(floor, floor + budget + HEADROOM), budget, this.settings);
    this.all.push(pool);
    return pool;
  }
}
