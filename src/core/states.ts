import type { QueryOptions } from './query.ts';

export const MOST_BUCKETS = 65_536;

export interface PartialOptions extends QueryOptions {
  /** Cuts the state into states of bounded size, each with keys of one bucket out of this many. */
  readonly buckets?: number;
}

export const EMIT_CHOICES = ['rows', 'state', 'bucket'] as const;

/** Final rows, a state, or the rows of one bucket with DISTINCT, ORDER BY, LIMIT and OFFSET left to do. */
export type Emit = (typeof EMIT_CHOICES)[number];

export interface MergeOptions extends PartialOptions {
  readonly emit?: Emit;
}
