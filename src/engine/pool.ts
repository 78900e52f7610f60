import { createRequire } from 'node:module';
import { pathToFileURL } from 'node:url';
import type { Piscina } from 'piscina';
import { type Arena, MAX_OWNERS } from '../memory/arena.ts';
import { Executor, type Outcome, type Task } from './jobs.ts';
import type { Settings } from './settings.ts';

const require = createRequire(import.meta.url);

/** An arena and the threads that work in it. */
export class Pool {
  readonly arena: Arena;
  /** The arena's share of the engine's memory. */
  readonly budget: number;
  readonly settings: Settings;
  /** A kernel has trapped here, so nothing in the arena can be trusted. */
  isRetired = false;
  /** By the sessions that have ended. */
  spilledBytes = 0;
  /** For tasks too small to repay a trip to another thread. */
  readonly inline: Executor;
  private readonly idleOwners = Array.from({ length: MAX_OWNERS - 1 }, (_, i) => MAX_OWNERS - 1 - i);
  private workers: Piscina<Task, Outcome> | undefined;

  constructor(arena: Arena, budget: number, settings: Settings) {
    this.budget = budget;
    this.arena = arena;
    this.settings = settings;
    this.inline = new Executor(arena);
  }

  /** Threads start with the first task that needs them, so a small job never pays for them. */
  start(): Piscina<Task, Outcome> {
    this.workers ??= new (require('piscina') as typeof Piscina)<Task, Outcome>({
      filename: pathToFileURL(require.resolve('#worker')).href,
      workerData: this.arena.memory,
      minThreads: this.settings.threads,
      maxThreads: this.settings.threads,
      recordTiming: false,
      // The host's flags, such as --input-type or a loader, are not meant for these threads.
      execArgv: [],
    });
    return this.workers;
  }

  get openSessions(): number {
    return MAX_OWNERS - 1 - this.idleOwners.length;
  }

  get queuedTasks(): number {
    return this.workers?.queueSize ?? 0;
  }

  takeOwner(): number | undefined {
    return this.idleOwners.pop();
  }

  returnOwner(owner: number): void {
    this.arena.freeAll(owner);
    this.idleOwners.push(owner);
    if (this.isRetired && this.openSessions === 0) void this.close();
  }

  async close(): Promise<void> {
    await this.workers?.destroy();
  }
}
