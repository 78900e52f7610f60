import type { Table } from 'apache-arrow';
import type { Query, QueryOptions } from '../core/query.ts';
import type { Field, InputField } from '../core/schema.ts';
import type { Emit, MergeOptions, PartialOptions } from '../core/states.ts';
import type { ResultBatch } from '../core/vectors.ts';
import type { Plan } from '../sql/plan.ts';
import type { Internals } from './execution.ts';

/** Arrow IPC, stream or file: whole, on disk, or in chunks that are not kept once the next is asked for. */
export type Input =
  | Uint8Array
  | ArrayBuffer
  | Blob
  | readonly Uint8Array[]
  | AsyncIterable<Uint8Array>
  | Table
  | { readonly path: string };

export interface EngineOptions {
  /** By default, as many as there are processors. */
  readonly threads?: number;
  /** Bytes that all queries together may hold. By default, half of what the process is allowed. */
  readonly memory?: number;
  /** Where private temporary files go. By default, the system's place for them. */
  readonly spillDirectory?: string;
  /** @internal */
  readonly testing?: Testing;
}

/** @internal */
export interface Testing {
  /** Kernels check every access against the request's pages. */
  readonly checked?: boolean;
  /** The lowest address in use. */
  readonly floor?: number;
  /** Tiny morsels and tables, so that a little input goes down every path. */
  readonly tiny?: boolean;
}

export interface Engine {
  /** The result as an Arrow IPC stream. */
  aggregate(input: Input, query: Query, options?: QueryOptions): Promise<Uint8Array>;
  aggregateToTable(input: Input, query: Query, options?: QueryOptions): Promise<Table>;
  /** The result as an Arrow IPC stream, in chunks. */
  aggregateToStream(input: Input, query: Query, options?: QueryOptions): AsyncIterable<Uint8Array>;
  /** The result in place, with its statistics. */
  run(input: Input, query: Query, options?: QueryOptions): Promise<Result>;
  /** A state: what the input has come to, for `merge` to finish here or anywhere else. */
  partial(input: Input, query: Query, options?: PartialOptions): Promise<Uint8Array>;
  runPartial(input: Input, query: Query, options?: PartialOptions): Promise<Result>;
  /** Merges states that come back to back, in that order, into an Arrow IPC stream of rows or into a state. */
  merge(states: Input, options?: MergeOptions): Promise<Uint8Array>;
  runMerge(states: Input, options?: MergeOptions): Promise<Result>;
  /** @internal An empty table of groups, to merge states into and look keys up in. */
  openIndex(): GroupIndex;
  /** The input's columns, as queries see them. */
  schema(input: Input): Promise<readonly InputField[]>;
  /** Starts the threads now, which spares the first large query the wait. */
  startThreads(): Promise<void>;
  usage(): Usage;
  close(): Promise<void>;
  /** @internal */
  readonly internals: Internals;
}

export type { Emit, MergeOptions, PartialOptions };

/** @internal Groups in memory, by key. It holds that memory until it is closed. */
export interface GroupIndex {
  readonly bytes: number;
  /** Folds in states of one query, after those that it has. If that fails, the index is closed. */
  merge(states: Input, places?: readonly number[]): Promise<void>;
  /** One row for each row of key columns, in order, with a Boolean `found`. */
  lookup(keys: Input, options?: QueryOptions, parsesText?: boolean): Promise<Result>;
  close(): Promise<void>;
}

/** What the engine holds now, and what it has done since it started. */
export interface Usage {
  readonly threads: number;
  readonly openQueries: number;
  readonly queuedTasks: number;
  readonly heldBytes: number;
  readonly budgetBytes: number;
  readonly spilledBytes: number;
  readonly kernelHits: number;
  readonly kernelMisses: number;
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
  readonly spilledBytes: number;
  /** Milliseconds of wall time in each phase, in order. */
  readonly timings: Readonly<Record<string, number>>;
}

/** Finished rows, still in the engine's memory. */
export interface Result {
  readonly fields: readonly Field[];
  readonly rows: number;
  /** The typed plan that was run, as plain data. */
  readonly plan: Plan;
  readonly statistics: Statistics;
  /** A batch's buffers are valid until the next is asked for, or `release` is called. */
  batches(): Iterable<ResultBatch>;
  /** The same as Arrow IPC with its metadata: one stream, or for a state in buckets several. */
  streams(): readonly Stream[];
  /** Returns the memory. It must be called, and may be called twice. */
  release(): void;
}

export interface Stream {
  readonly bucket?: number;
  /** Of its schema. */
  readonly metadata?: ReadonlyMap<string, string>;
  /** A piece is valid until the next is asked for. */
  pieces(): Iterable<Uint8Array>;
}
