import type { Span } from '../../core/vectors.ts';
import type { Lease } from '../../memory/lease.ts';
import { type Extent, load, type SpillFile, spill } from '../../memory/spill.ts';
import { partitionsOf, type RecordKind } from './lane.ts';
import { allocateRecords, freeRecords } from './partitions.ts';

/** Whole records on disk. */
export interface Spilled extends Extent {
  readonly kind: RecordKind;
  readonly partition: number;
}

/** Some partitions, which one task has to itself: in all lanes and on disk. */
export interface Portion {
  /** The addresses of the lanes. */
  readonly sources: readonly number[];
  readonly kinds: readonly RecordKind[];
  readonly partitions: readonly number[];
  readonly spilled: readonly Spilled[];
  readonly file: SpillFile | undefined;
}

/** Bounds what is read back at a time. */
const EXTENT_BYTES = 2 ** 20;

/** Takes a partition's records of one kind. Each span goes to `freeRecords` after use. */
export function* gather(lease: Lease, portion: Portion, kind: RecordKind, partition: number): Iterable<Span> {
  for (const extent of portion.spilled) {
    if (extent.kind !== kind || extent.partition !== partition) continue;
    const records = allocateRecords(lease, extent.length);
    load(lease.arena, portion.file!, extent, records.address);
    yield records;
  }
  for (const source of portion.sources) yield* partitionsOf(lease, source, kind).take(partition);
}

export function* gatherAll(lease: Lease, portion: Portion): Iterable<Span> {
  for (const kind of portion.kinds) {
    for (const partition of portion.partitions) yield* gather(lease, portion, kind, partition);
  }
}

/** Joins neighbouring spans until each run has at least `bytes`. */
export function* inRuns<T extends Span | Extent>(spans: Iterable<T>, bytes: number): Iterable<T[]> {
  let run: T[] = [];
  let total = 0;
  for (const span of spans) {
    run.push(span);
    total += span.length;
    if (total < bytes) continue;
    yield run;
    [run, total] = [[], 0];
  }
  if (run.length > 0) yield run;
}

export function spillPortion(lease: Lease, portion: Portion): Spilled[] {
  const spilled: Spilled[] = [];
  for (const kind of portion.kinds) {
    for (const partition of portion.partitions) {
      for (const run of inRuns(gather(lease, portion, kind, partition), EXTENT_BYTES)) {
        spilled.push({ kind, partition, ...spill(lease.arena, portion.file!, run) });
        for (const records of run) freeRecords(lease, records);
      }
    }
  }
  return spilled;
}
