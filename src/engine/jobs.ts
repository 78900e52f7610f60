import { LRUCache } from 'lru-cache';
import { type ErrorCode, SwissaggError } from '../core/errors.ts';
import type { KernelSpec } from '../kernel/blueprint.ts';
import type { Arena } from '../memory/arena.ts';
import { Lease } from '../memory/lease.ts';
import { KernelCache } from './kernel-cache.ts';

export interface Workplace {
  readonly lease: Lease;
  /** The kernels of a spec that the task named. */
  kernels(spec: number): KernelCache;
}

/** Work that any thread can do for a request. It never waits; its arguments and result are cloned. */
export interface Job<Args, Result> {
  readonly name: string;
  readonly run: (workplace: Workplace, args: Args) => Result;
  /** Loads a library that only this job needs. A pool thread awaits it; an inline caller must do so itself. */
  readonly load?: (args: Args) => Promise<void>;
}

export interface Task {
  readonly job: string;
  readonly args: unknown;
  readonly owner: number;
  /** Just their ids, until a thread reports that it lacks one: cloning a plan is not free. */
  readonly specs: readonly (number | KernelSpec)[];
}

export type Outcome =
  | { readonly kind: 'done'; readonly result: unknown }
  | { readonly kind: 'failed'; readonly code: ErrorCode; readonly detail: string }
  | { readonly kind: 'trapped'; readonly cause: string | undefined }
  | { readonly kind: 'needsSpecs' };

const jobs = new Map<string, Job<never, unknown>>();

/** Call it at the top level of a module that `worker.ts` imports. */
export function defineJob<Args, Result>(
  name: string,
  run: Job<Args, Result>['run'],
  load?: Job<Args, Result>['load'],
): Job<Args, Result> {
  if (jobs.has(name)) throw new Error(`Two jobs are named ${name}`);
  const job = { name, run, load };
  jobs.set(name, job);
  return job;
}

export const idle: Job<undefined, void> = defineJob('idle', () => {});

export const CACHED_SPECS = 256;

/** Runs tasks on the thread that made it. */
export class Executor {
  private readonly arena: Arena;
  private readonly caches = new LRUCache<number, KernelCache>({ max: CACHED_SPECS });

  constructor(arena: Arena) {
    this.arena = arena;
  }

  loadAndExecute(task: Task): Outcome | Promise<Outcome> {
    const loading = jobs.get(task.job)!.load?.(task.args as never);
    return loading ? loading.then(() => this.execute(task)) : this.execute(task);
  }

  execute({ job, args, owner, specs }: Task): Outcome {
    try {
      for (const spec of specs) {
        if (this.caches.get(typeof spec === 'number' ? spec : spec.id)) continue;
        if (typeof spec === 'number') return { kind: 'needsSpecs' };
        this.caches.set(spec.id, new KernelCache(this.arena, spec));
      }
      const workplace = {
        lease: new Lease(this.arena, owner),
        kernels: (id: number) => this.caches.get(id)!,
      };
      return { kind: 'done', result: jobs.get(job)!.run(workplace, args as never) };
    } catch (error) {
      // Cloning an error keeps its message and drops its class and code.
      if (error instanceof SwissaggError) return { kind: 'failed', code: error.code, detail: error.message };
      if (error instanceof WebAssembly.RuntimeError) return { kind: 'trapped', cause: error.stack };
      throw error;
    }
  }
}
