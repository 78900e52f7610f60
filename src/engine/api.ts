import type { Table } from 'apache-arrow';
import type { Field } from '../core/schema.ts';
import type { ResultBatch } from '../core/vectors.ts';

/** Arrow IPC, stream or file: whole, or in chunks that are not kept once the next is asked for. */
export type Input = Uint8Array | ArrayBuffer | AsyncIterable<Uint8Array> | Table;

export interface EngineOptions {
  /** By default, as many as there are processors. */
  readonly threads?: number;
}

export type KeyMode = 'none' | 'direct' | 'normalized' | 'serialized';

/** How rows reached their groups. */
export type Strategy = 'cascade' | 'partial' | 'hybrid' | 'partitioned';

export interface Statistics {
  readonly rows: number;
  readonly groups: number;
  /** All that were used, since both can change mid-stream. */
  readonly keyModes: readonly KeyMode[];
  readonly strategies: readonly Strategy[];
  readonly peakBytes: number;
  /** Milliseconds of wall time in each phase, in order. */
  readonly timings: Readonly<Record<string, number>>;
}

/** Finished rows, still in the engine's memory. */
export interface Result {
  readonly fields: readonly Field[];
  readonly rows: number;
  readonly statistics: Statistics;
  /** Can be read once. A batch's buffers are valid until the next is asked for, or `release` is called. */
  batches(): Iterable<ResultBatch>;
  /** Returns the memory. It must be called, and may be called twice. */
  release(): void;
}
