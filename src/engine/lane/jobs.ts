import { addEmptyGroup, reshapeRecords } from '../../kernel/kernels.ts';
import { PARTITIONS } from '../../kernel/keys/hash.ts';
import { covers, type Shape } from '../../kernel/shape.ts';
import { defineJob, type Job, type Workplace } from '../jobs.ts';
import { LIMITS, SLICE_MS, TINY_LIMITS } from '../limits.ts';
import { type Emitted, Emitter } from './emitter.ts';
import { Folder } from './folder.ts';
import { Lane, RECORD_KINDS } from './lane.ts';
import { inspectRows, type Rows } from './morsel.ts';
import { type Bet, Scanner, type ScanOptions } from './scanner.ts';
import { SPARSE, SwissTable } from './swiss-table.ts';

/** What every task says about its lane. */
export interface LaneTask {
  readonly address: number;
  readonly spec: number;
  /** The spec that the lane's groups were written under. */
  readonly lastSpec: number;
  readonly tiny: boolean;
  readonly options: ScanOptions;
  readonly bet: Bet;
}

export type LaneJob<Args, Result> = Job<readonly [LaneTask, Args], readonly [Bet, Result]>;

function laneJob<Args, Result>(
  name: string,
  run: (lane: Lane, args: Args, task: LaneTask) => Result,
): LaneJob<Args, Result> {
  return defineJob(name, (workplace, [task, args]) => {
    const lane = enter(workplace, task, task.spec);
    if (task.lastSpec !== task.spec) reshape(enter(workplace, task, task.lastSpec), lane, task);
    const result = run(lane, args, task);
    lane.leave();
    return [task.bet, result];
  });
}

function enter({ lease, kernels }: Workplace, { address, tiny }: LaneTask, spec: number): Lane {
  return new Lane(lease, address, kernels(spec), tiny ? TINY_LIMITS : LIMITS);
}

function reshape(old: Lane, lane: Lane, { bet, options }: LaneTask): void {
  new Scanner(old, bet, options).flush();
  old.leave();
  for (const kind of RECORD_KINDS) {
    const kernel = reshapeRecords(old.blueprint, kind);
    const partitions = lane.partitions(kind);
    for (const records of Array.from({ length: PARTITIONS }, (_, i) => partitions.take(i)).flat()) {
      lane.scatter(kernel, records.address, records.address + records.length, kind);
      partitions.free(records);
    }
  }
}

export interface Scanned {
  /** From the start of the work. The rest is for another task. */
  readonly rows: number;
  /** What the next morsel needs, if the kernels cannot take it. */
  readonly shape?: Shape;
}

/** Aggregates rows, a morsel at a time, until they end or the time is up. */
export const scan: LaneJob<readonly Rows[], Scanned> = laneJob('scan', (lane, work, { bet, options }) => {
  const { spec } = lane.blueprint;
  const scanner = new Scanner(lane, bet, options);
  const deadline = performance.now() + SLICE_MS;
  let rows = 0;
  for (const piece of work) {
    for (let from = piece.from; from < piece.to; from += lane.limits.morselRows) {
      if (rows > 0 && performance.now() > deadline) return { rows };
      const morsel = { ...piece, from, to: Math.min(piece.to, from + lane.limits.morselRows) };
      const shape = inspectRows(lane.lease.arena, spec, morsel);
      if (!covers(spec.shape, shape)) return { rows, shape };
      scanner.scan(morsel);
      rows += morsel.to - from;
    }
  }
  return { rows };
});

/** Moves all of a lane's groups to its partitions. */
export const flush: LaneJob<undefined, void> = laneJob('flush', (lane, _, { bet, options }) =>
  new Scanner(lane, bet, options).flush(),
);

export interface FoldWork {
  /** The addresses of all lanes. */
  readonly sources: readonly number[];
  readonly partitions: readonly number[];
}

/** Leaves one record for each group of these partitions. */
export const compact: LaneJob<FoldWork, void> = laneJob('compact', (lane, work, { options }) => {
  const folder = new Folder(lane, work.sources, options.prefetch);
  for (const partition of work.partitions) {
    folder.fold(partition);
    folder.table.flush();
  }
  folder.table.close();
});

/** Partitions with fewer groups than this share a table, which then is cleared less often. */
const FEW_GROUPS = 1024;

/** Finishes the groups of these partitions. */
export const finish: LaneJob<FoldWork, Emitted> = laneJob('finish', (lane, work, { options }) => {
  const folder = new Folder(lane, work.sources, options.prefetch);
  const emitter = new Emitter(lane);
  let waiting = 0;
  for (const [i, partition] of work.partitions.entries()) {
    folder.fold(partition);
    waiting++;
    const left = work.partitions.length - 1 - i;
    if (left > 0 && folder.table.groups < FEW_GROUPS) continue;
    emitter.emit(folder.table, folder.table.groups * (1 + (1.1 * left) / waiting));
    waiting = 0;
  }
  return emitter.finish();
});

/** Finishes the groups of a lane's table, with one more for each of these grouping sets, which are empty. */
export const finishTable: LaneJob<readonly number[], Emitted> = laneJob('finishTable', (lane, emptySets) => {
  const table = new SwissTable(lane);
  const emitter = new Emitter(lane);
  for (const set of emptySets) {
    emitter.emit(table, emptySets.length);
    table.open(SPARSE);
    lane.frame.set = set;
    lane.run(addEmptyGroup, 0, 1);
  }
  emitter.emit(table, table.groups);
  return emitter.finish();
});
