import { LRUCache } from 'lru-cache';
import { type ErrorCode, SwissaggError } from '../core/errors.ts';
import { Instance } from '../kernel/runtime/program.ts';
import type { Arena } from '../memory/arena.ts';
import { Lease } from '../memory/lease.ts';

/** A compiled program, in the form that crosses threads. */
export interface Loadable {
  readonly id: number;
  readonly module: WebAssembly.Module;
  readonly resources: readonly unknown[];
}

export interface Workplace {
  readonly lease: Lease;
  /** The functions of a program that the task named, working in `context`. */
  enter<Exports>(program: number, context: number): Exports;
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
  /** Just their ids, until a thread reports that it lacks one: cloning a module is not free. */
  readonly programs: readonly (number | Loadable)[];
}

export type Outcome =
  | { readonly kind: 'done'; readonly result: unknown }
  | { readonly kind: 'failed'; readonly code: ErrorCode; readonly detail: string }
  | { readonly kind: 'needsPrograms' };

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

export const CACHED_PROGRAMS = 256;

/** Runs tasks on the thread that made it. */
export class Executor {
  private readonly arena: Arena;
  private readonly instances = new LRUCache<number, Instance<unknown>>({ max: CACHED_PROGRAMS });

  constructor(arena: Arena) {
    this.arena = arena;
  }

  loadAndExecute(task: Task): Outcome | Promise<Outcome> {
    const loading = jobs.get(task.job)!.load?.(task.args as never);
    return loading ? loading.then(() => this.execute(task)) : this.execute(task);
  }

  execute({ job, args, owner, programs }: Task): Outcome {
    for (const program of programs) {
      if (this.instances.get(typeof program === 'number' ? program : program.id)) continue;
      if (typeof program === 'number') return { kind: 'needsPrograms' };
      this.instances.set(program.id, new Instance(this.arena, program.module, program.resources));
    }
    const lease = new Lease(this.arena, owner);
    const enter = <Exports>(program: number, context: number): Exports =>
      this.instances.get(program)!.enter(lease, context) as Exports;
    try {
      return { kind: 'done', result: jobs.get(job)!.run({ lease, enter }, args as never) };
    } catch (error) {
      // Cloning an error keeps its message and drops its class and code.
      if (error instanceof SwissaggError) return { kind: 'failed', code: error.code, detail: error.message };
      throw error;
    }
  }
}
