import { SwissaggError } from '../core/errors.ts';
import type { KernelSpec } from '../kernel/blueprint.ts';
import { Lease } from '../memory/lease.ts';
import { SPILL_QUOTA, type SpillFile, spilledBytes } from '../memory/spill.ts';
import { TemporaryFile } from '../memory/temporary-file.ts';
import type { Job, Outcome, Task } from './jobs.ts';
import type { Limits } from './limits.ts';
import type { Pool, Tenant } from './pool.ts';
import { BUSY_LOAD } from './pools.ts';

export interface RunOptions {
  /** The specs whose kernels the job runs. */
  readonly specs?: readonly KernelSpec[];
  /** Run it on this thread, at once. */
  readonly inline?: boolean;
}

/** One request's use of the pool: the pages that it owns and the tasks that may still touch them. */
export class Session implements Tenant {
  readonly lease: Lease;
  readonly claim: number;
  readonly threads: number;
  /** Bytes that all queries in its arena may hold together. */
  readonly budget: number;
  readonly spillDirectory: string;
  readonly limits: Limits;
  private readonly pool: Pool;
  private readonly signal: AbortSignal | undefined;
  private spill: { readonly temporary: TemporaryFile; readonly file: SpillFile } | undefined;
  private running = 0;
  private closed = false;
  private failure: SwissaggError | undefined;
  /** Ends the latest wait for something outside the engine. */
  private interrupt: (() => void) | undefined;
  private onRelease: (() => void) | undefined;
  private readonly onAbort = (): void => this.interrupt?.();

  constructor(pool: Pool, signal?: AbortSignal, inputBytes = 0) {
    this.claim = Math.min(inputBytes, Math.ceil(pool.budget * BUSY_LOAD));
    this.pool = pool;
    this.signal = signal;
    this.threads = pool.settings.threads;
    this.budget = pool.budget;
    this.spillDirectory = pool.settings.spillDirectory;
    this.limits = pool.settings.limits;
    this.lease = new Lease(pool.arena, pool.admit(this));
  }

  /** Another session in the same arena, which can read this one's pages. */
  beside(signal?: AbortSignal): Session {
    this.throwIfStopped();
    return new Session(this.pool, signal);
  }

  get isStopped(): boolean {
    return this.closed || this.failure !== undefined || this.signal?.aborted === true;
  }

  /** Memory is short enough, or has been, that finished rows should wait on disk. */
  get isTight(): boolean {
    return this.spill !== undefined || this.holdsShareOf(0.5);
  }

  /** Memory is so short that records must go to disk. */
  get mustSpill(): boolean {
    return this.holdsShareOf(0.75);
  }

  lacksRoomFor(bytes: number): boolean {
    return this.holdsShareOf(1 - bytes / this.budget);
  }

  get spilledBytes(): number {
    return this.spill ? spilledBytes(this.lease.arena, this.spill.file) : 0;
  }

  /** It is opened on first use, and lasts as long as the session's pages. */
  spillFile(): SpillFile {
    this.throwIfStopped();
    if (this.spill === undefined) {
      const directory = this.spillDirectory;
      const counter = this.lease.allocateZeroed(4);
      const temporary = new TemporaryFile(directory, SPILL_QUOTA);
      this.spill = { temporary, file: { descriptor: temporary.descriptor, directory, counter } };
    }
    return this.spill.file;
  }

  /** Call it after any wait and before touching the arena: the pages may have gone to another request. */
  throwIfStopped(): void {
    if (this.failure) throw this.failure;
    if (this.isStopped) {
      throw new SwissaggError('cancelled', 'The query was cancelled.', { cause: this.signal?.reason });
    }
  }

  /** Waits for something that may never come, such as more input, for as long as the session goes on. */
  async waitFor<T>(outside: Promise<T> | T): Promise<T> {
    if (!this.interrupt) this.signal?.addEventListener('abort', this.onAbort);
    const value = await new Promise<T | undefined>((resolve, reject) => {
      this.interrupt = () => resolve(undefined);
      Promise.resolve(outside).then(resolve, reject);
      if (this.isStopped) this.interrupt();
    });
    this.throwIfStopped();
    return value as T;
  }

  /** A task that fails stops the session. */
  async run<Args, Result>(job: Job<Args, Result>, args: Args, options: RunOptions = {}): Promise<Result> {
    this.throwIfStopped();
    const task = { job: job.name, args, owner: this.lease.owner, specs: options.specs ?? [] };
    let outcome: Outcome | undefined;
    try {
      outcome = await (options.inline ? this.pool.inline.execute(task) : this.dispatch(task));
    } catch (cause) {
      this.stop(fault(cause));
    }
    // After a trap, nothing in the arena can be trusted.
    if (outcome?.kind === 'trapped') {
      this.stop(fault(outcome.cause));
      void this.pool.close(fault());
    }
    if (outcome?.kind === 'failed') this.stop(new SwissaggError(outcome.code, outcome.detail));
    this.throwIfStopped();
    return (outcome as { result: Result }).result;
  }

  /** Whatever uses the session from now on fails with the first reason given. */
  stop(reason: SwissaggError): void {
    this.failure ??= reason;
    this.interrupt?.();
  }

  /** Closes it, and waits until none of its tasks reads anything any more. */
  async closeAndSettle(): Promise<void> {
    this.close();
    if (this.running === 0) return;
    await new Promise<void>((resolve) => {
      this.onRelease = resolve;
    });
  }

  /** Returns every page, as soon as the last task has settled. */
  close(): void {
    if (this.closed) return;
    this.closed = true;
    if (this.interrupt) this.signal?.removeEventListener('abort', this.onAbort);
    this.releaseIfDone();
  }

  private async dispatch(task: Omit<Task, 'specs'> & Required<Pick<RunOptions, 'specs'>>): Promise<Outcome> {
    this.running++;
    try {
      const { threads } = this.pool;
      const outcome = await threads.run({ ...task, specs: task.specs.map(({ id }) => id) });
      return outcome.kind === 'needsSpecs' ? await threads.run(task) : outcome;
    } finally {
      this.running--;
      this.releaseIfDone();
    }
  }

  /** All queries together are past this share of the budget, and this one has a part in that worth moving. */
  private holdsShareOf(share: number): boolean {
    return this.lease.arena.heldBytes() > share * this.budget && this.lease.heldBytes > this.budget / 32;
  }

  private releaseIfDone(): void {
    if (!this.closed || this.running > 0) return;
    this.pool.spilledBytes += this.spilledBytes;
    this.spill?.temporary.close();
    this.pool.release(this.lease.owner);
    this.onRelease?.();
  }
}

function fault(cause?: unknown): SwissaggError {
  return new SwissaggError('unavailable', 'A worker failed. Nothing was changed, so try again.', { cause });
}
