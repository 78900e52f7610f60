/** The sizes at which the engine changes how it works. None of them changes a result. */
export interface Limits {
  /** Rows that a kernel takes in one call: few enough to stay in cache after `inspect`. A multiple of 64. */
  readonly morselRows: number;
  /** Input that is worth a trip to another thread. Either is enough. */
  readonly taskRows: number;
  readonly taskBytes: number;
  /** Work that the calling thread does by itself, in rows times expressions. */
  readonly inlineWork: number;
  /** Input below this does not repay a second aggregation, and the kernels for it. */
  readonly stagedBytes: number;
  readonly firstSlots: number;
  /** The largest tables that a lane aggregates rows in. Past them, partitioning first is quicker. */
  readonly tableBytes: number;
  readonly directBytes: number;
  /** A table up to this size needs no early loads. */
  readonly cachedBytes: number;
  /** Rows that a lane scatters before it tries a table again. */
  readonly patience: number;
  /** Records that may pile up before the partitions are folded, however few the groups. */
  readonly pendingBytes: number;
  /** Lane tables up to this size in all are combined by one task. */
  readonly undividedBytes: number;
  /** Records that one task folds. */
  readonly foldBytes: number;
  readonly batchRows: number;
  readonly batchBytes: number;
  /** States that one bucket of a live aggregation holds before it passes them on to finer buckets. */
  readonly bucketBytes: number;
}

const MIB = 2 ** 20;

export const LIMITS: Limits = {
  morselRows: 65_536,
  taskRows: 2 ** 20,
  taskBytes: 16 * MIB,
  inlineWork: 2 ** 21,
  stagedBytes: MIB,
  firstSlots: 4096,
  tableBytes: 2 * MIB,
  directBytes: 4 * MIB,
  cachedBytes: MIB,
  patience: 2 ** 21,
  pendingBytes: 128 * MIB,
  undividedBytes: MIB / 2,
  foldBytes: 16 * MIB,
  batchRows: 65_536,
  batchBytes: 8 * MIB,
  bucketBytes: 16 * MIB,
};

/** With these, a test of a few thousand rows goes down every path. */
export const TINY_LIMITS: Limits = {
  morselRows: 64,
  taskRows: 192,
  taskBytes: MIB,
  inlineWork: 0,
  stagedBytes: 16_384,
  firstSlots: 32,
  tableBytes: 4096,
  directBytes: 16_384,
  cachedBytes: 2048,
  patience: 512,
  pendingBytes: 6 * MIB,
  undividedBytes: 1024,
  foldBytes: 16_384,
  batchRows: 100,
  batchBytes: 4096,
  bucketBytes: 65_536,
};

/** How long a task keeps its thread while it could stop, so that a large query cannot starve small ones. */
export const SLICE_MS = 8;
