import type { Dataset, Workload } from '../workloads/workload.ts';

export const PEERS = ['duckdb', 'polars', 'acero'] as const;
export type EngineName = 'swissagg' | (typeof PEERS)[number];

export interface Setting {
  readonly dataset: Dataset;
  readonly rows: number;
  /** The dataset as an Arrow IPC stream. */
  readonly file: string;
  readonly threads: number;
}

/** An engine with a dataset loaded. */
export interface Contender {
  readonly version: string;
  /** Each way in which it can answer, of which the fastest counts. */
  attempts(workload: Workload): readonly Attempt[];
  close(): Promise<void>;
}

export interface Attempt {
  /** Runs the query, and gives the milliseconds that it took. */
  time(): Promise<number>;
  /** Runs the query, and gives its rows as Arrow IPC. */
  answer(): Promise<Uint8Array | AsyncIterable<Uint8Array>>;
}

export async function timed(work: () => unknown): Promise<number> {
  const start = performance.now();
  await work();
  return performance.now() - start;
}

/** The fewest milliseconds in some runs. */
export async function bestOf(runs: number, work: () => unknown): Promise<number> {
  let best = Infinity;
  for (let run = 0; run < runs; run++) best = Math.min(best, await timed(work));
  return best;
}
