import { createRequire } from 'node:module';
import { pathToFileURL } from 'node:url';
import type { Piscina } from 'piscina';
import type { Arena } from '../memory/arena.ts';
import { idle, type Outcome, type Task } from './jobs.ts';

const require = createRequire(import.meta.url);

/**
 * The threads that work in an arena. They start with the tasks that need them. When one dies all are
 * replaced: Piscina gives up refilling after a death during start-up, and would then strand its queue.
 */
export class Threads {
  private readonly arena: Arena;
  private readonly count: number;
  private workers: Piscina<Task, Outcome> | undefined;
  private stopping: Promise<void> | undefined;
  private isClosed = false;

  constructor(arena: Arena, count: number) {
    this.arena = arena;
    this.count = count;
  }

  get queuedTasks(): number {
    return this.workers?.queueSize ?? 0;
  }

  /** Once it settles, no thread is working on the task. */
  async run(task: Task): Promise<Outcome> {
    if (this.stopping) await this.stopping;
    if (this.isClosed) throw new Error('The threads have been closed');
    this.workers ??= this.start();
    try {
      return await this.workers.run(task);
    } catch (error) {
      // Piscina rejects a task when it asks its thread to stop, not when that has stopped.
      await this.stopping;
      throw error;
    }
  }

  /** Starts them all ahead of any work. One that fails to start is tried again by the first task. */
  async prepare(): Promise<void> {
    const task = { job: idle.name, args: undefined, owner: 0, specs: [] };
    await Promise.allSettled(Array.from({ length: this.count }, () => this.run(task)));
  }

  async close(): Promise<void> {
    this.isClosed = true;
    this.stop();
    await this.stopping;
  }

  private start(): Piscina<Task, Outcome> {
    const workers = new (require('piscina') as typeof Piscina)<Task, Outcome>({
      filename: pathToFileURL(require.resolve('#worker')).href,
      workerData: this.arena.memory,
      // With a minimum, a late `exit` event would refill a pool that has been destroyed.
      minThreads: 0,
      maxThreads: this.count,
      idleTimeout: Infinity,
      stricterFIFO: true,
      recordTiming: false,
      // The host's flags, such as --input-type or a loader, are not meant for these threads.
      execArgv: [],
    });
    const onDeath = (): void => {
      if (this.workers === workers) this.stop();
    };
    // A thread that crashes while idle is reported as `error`, which must have a listener.
    return workers.on('workerDestroy', onDeath).on('error', onDeath);
  }

  private stop(): void {
    const { workers } = this;
    if (workers === undefined) return;
    this.workers = undefined;
    // Not at once: Piscina still lists a thread that has just died, and would wait for it to exit again.
    this.stopping = Promise.resolve().then(async () => {
      await workers.destroy();
      this.arena.recount();
      this.stopping = undefined;
    });
  }
}
