import { tmpdir } from 'node:os';
import { SwissaggError } from '../core/errors.ts';
import { Lease } from '../memory/lease.ts';
import type { Job, Loadable, Outcome, Task } from './jobs.ts';
import type { Pool } from './pool.ts';

export interface RunOptions {
  /** The programs that the job enters. */
  readonly programs?: readonly Loadable[];
  /** Run it on this thread, at once. */
  readonly inline?: boolean;
}

/** One request's use of the pool: the pages that it owns and the tasks that may still touch them. */
export class Session {
  readonly lease: Lease;
  readonly threads: number;
  /** Bytes that all queries together may hold. */
  readonly budget: number = 2 ** 30;
  readonly spillDirectory: string = tmpdir();
  private readonly pool: Pool;
  private readonly signal: AbortSignal | undefined;
  private running = 0;
  private closed = false;

  constructor(pool: Pool, signal?: AbortSignal) {
    const owner = pool.takeOwner();
    if (owner === undefined) {
      throw new SwissaggError('unavailable', 'Too many queries are open at once. Try again shortly.');
    }
    this.pool = pool;
    this.signal = signal;
    this.threads = pool.threads;
    this.lease = new Lease(pool.arena, owner);
  }

  get isStopped(): boolean {
    return this.closed || this.signal?.aborted === true;
  }

  /** Call it after any wait and before touching the arena: the pages may have gone to another request. */
  throwIfStopped(): void {
    if (this.isStopped) {
      throw new SwissaggError('cancelled', 'The query was cancelled.', { cause: this.signal?.reason });
    }
  }

  async run<Args, Result>(job: Job<Args, Result>, args: Args, options: RunOptions = {}): Promise<Result> {
    this.throwIfStopped();
    const task = { job: job.name, args, owner: this.lease.owner, programs: options.programs ?? [] };
    const outcome = await (options.inline ? this.pool.inline.execute(task) : this.dispatch(task));
    if (outcome.kind === 'failed') throw new SwissaggError(outcome.code, outcome.detail);
    this.throwIfStopped();
    return (outcome as { result: Result }).result;
  }

  /** Returns every page, as soon as the last task has settled. */
  close(): void {
    if (this.closed) return;
    this.closed = true;
    this.releaseIfDone();
  }

  private async dispatch(task: Omit<Task, 'programs'> & { programs: readonly Loadable[] }): Promise<Outcome> {
    this.running++;
    try {
      const workers = this.pool.start();
      const outcome = await workers.run({ ...task, programs: task.programs.map(({ id }) => id) });
      if (outcome.kind !== 'needsPrograms') return outcome;
      const programs = task.programs.map(({ id, module, resources }) => ({ id, module, resources }));
      return await workers.run({ ...task, programs });
    } finally {
      this.running--;
      this.releaseIfDone();
    }
  }

  private releaseIfDone(): void {
    if (this.closed && this.running === 0) this.pool.returnOwner(this.lease.owner);
  }
}
