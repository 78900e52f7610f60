import { createRequire } from 'node:module';
import { pathToFileURL } from 'node:url';
import type { Piscina } from 'piscina';
import { type Arena, MAX_OWNERS } from '../memory/arena.ts';
import { Executor, type Outcome, type Task } from './jobs.ts';

const require = createRequire(import.meta.url);

/** An arena and the threads that work in it. */
export class Pool {
  readonly arena: Arena;
  readonly threads: number;
  /** For tasks too small to repay a trip to another thread. */
  readonly inline: Executor;
  private readonly idleOwners = Array.from({ length: MAX_OWNERS - 1 }, (_, i) => MAX_OWNERS - 1 - i);
  private workers: Piscina<Task, Outcome> | undefined;

  constructor(arena: Arena, threads: number) {
    this.arena = arena;
    this.threads = threads;
    this.inline = new Executor(arena);
  }

  /** Threads start with the first task that needs them, so a small job never pays for them. */
  start(): Piscina<Task, Outcome> {
    this.workers ??= new (require('piscina') as typeof Piscina)<Task, Outcome>({
      filename: pathToFileURL(require.resolve('#worker')).href,
      workerData: this.arena.memory,
      minThreads: this.threads,
      maxThreads: this.threads,
      recordTiming: false,
      // The host's flags, such as --input-type or a loader, are not meant for these threads.
      execArgv: [],
    });
    return this.workers;
  }

  takeOwner(): number | undefined {
    return this.idleOwners.pop();
  }

  returnOwner(owner: number): void {
    this.arena.freeAll(owner);
    this.idleOwners.push(owner);
  }

  async close(): Promise<void> {
    await this.workers?.destroy();
  }
}
