import { fork } from 'node:child_process';
import { once } from 'node:events';
import type { EngineName } from './engines/contender.ts';
import type { Fingerprint } from './fingerprint.ts';

/** Workloads of one dataset, for one engine. */
export interface Job {
  readonly engine: EngineName;
  readonly workloads: readonly string[];
  readonly rows: number;
  readonly file: string;
  readonly threads: number;
  /** The most timed runs of each workload. */
  readonly runs: number;
  /** DuckDB's answers, by workload. */
  readonly references?: Readonly<Record<string, Fingerprint | undefined>>;
  /** Also measures memory, on a first run before any other. */
  readonly memory?: boolean;
}

export interface Measurement {
  readonly version: string;
  readonly milliseconds: number;
  readonly fingerprint: Fingerprint;
  /** How far the resident size rose above that of the loaded engine. */
  readonly peakBytes?: number;
}

export type Outcome = Measurement | { readonly error: string };

/** Runs the job in a fresh process. */
export async function measure(job: Job): Promise<Map<string, Outcome>> {
  const child = fork(new URL('./measure-process.js', import.meta.url), {
    execArgv: [...process.execArgv, '--expose-gc'],
    serialization: 'advanced',
  });
  const outcomes = new Map<string, Outcome>();
  child.on('message', ([name, outcome]: [string, Outcome]) => outcomes.set(name, outcome));
  child.send(job);
  const [code, signal] = await once(child, 'close');
  for (const name of code === 0 ? [] : job.workloads) {
    if (!outcomes.has(name))
      outcomes.set(name, { error: `The process ended with ${signal ?? `code ${code}`}.` });
  }
  return outcomes;
}

export async function measureOne(workload: string, job: Omit<Job, 'workloads'>): Promise<Measurement> {
  const outcome = (await measure({ ...job, workloads: [workload] })).get(workload)!;
  if ('error' in outcome) throw new Error(`${workload} failed on ${job.engine}: ${outcome.error}`);
  return outcome;
}
