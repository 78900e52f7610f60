import { addEmptyGroup } from '../../kernel/kernels/groups.ts';
import { type Destination, type Emitted, Emitter } from './emitter.ts';
import { Folder } from './folder.ts';
import { type LaneJob, type LaneTask, laneJob } from './job.ts';
import { type Lane, PAYLOAD_KINDS } from './lane.ts';
import { freeRecords } from './partitions.ts';
import { gatherAll, inRuns, type Portion } from './portion.ts';
import { Scanner } from './scanner.ts';
import { chooseSplitters, SortedRows, type Splitters, spread, useSplitters } from './sorter.ts';
import { SPARSE, SwissTable } from './swiss-table.ts';

// The jobs of the final phase.

export interface FinishWork {
  readonly portion: Portion;
  readonly destination: Destination;
}

/** Partitions with fewer groups than this share a table, which then is cleared less often. */
const FEW_GROUPS = 1024;

/** Finishes the groups of some partitions. */
export const finish: LaneJob<FinishWork, Emitted> = laneJob('finish', finishPortion);

function finishPortion(lane: Lane, work: FinishWork, task: LaneTask): Emitted {
  const { partitions } = work.portion;
  const folder = new Folder(lane, work.portion, task);
  const emitter = new Emitter(lane, work.destination);
  let folded = 0;
  for (const [i, partition] of partitions.entries()) {
    folder.fold(partition);
    folded++;
    const left = partitions.length - 1 - i;
    if (left > 0 && folder.table.groups < FEW_GROUPS) continue;
    emitter.emitTable(folder.table, partition, folder.table.groups * (1 + (1.1 * left) / folded));
    folded = 0;
  }
  return emitter.finish();
}

export interface LanesWork {
  readonly lanes: readonly Pick<LaneTask, 'address' | 'bet'>[];
  readonly destination: Destination;
}

/** Finishes the tables of all lanes, when they are too small to be worth dividing. */
export const finishLanes: LaneJob<LanesWork, Emitted> = laneJob(
  'finishLanes',
  (lane, { lanes, destination }, task) => {
    for (const { address, bet } of lanes) {
      const source = lane.beside(address);
      source.frame.undivided = 1;
      new Scanner(source, bet, task.options).flush();
      source.leave();
    }
    const sources = lanes.map(({ address }) => address);
    const portion = { sources, kinds: PAYLOAD_KINDS, partitions: [0], spilled: [], file: undefined };
    return finishPortion(lane, { portion, destination }, task);
  },
);

/** Finishes the groups of a lane's table, and one more for each of these grouping sets, which are empty. */
export const finishTable: LaneJob<{ emptySets: readonly number[]; destination: Destination }, Emitted> =
  laneJob('finishTable', (lane, { emptySets, destination }) => {
    const table = new SwissTable(lane);
    const emitter = new Emitter(lane, destination);
    emitter.emitTable(table, 0, 0);
    for (const set of emptySets) {
      table.open(SPARSE);
      lane.frame.set = set;
      lane.run(addEmptyGroup, 0, 1);
      emitter.emitTable(table, 0, emptySets.length);
    }
    return emitter.finish();
  });

/** Sorts ranked rows, and writes those from position `first` up to `end`. */
export const sortRows: LaneJob<FinishWork & { first: number; end: number }, Emitted> = laneJob(
  'sortRows',
  (lane, { portion, destination, first, end }) => {
    const emitter = new Emitter(lane, destination);
    const rows = new SortedRows(lane, [...gatherAll(lane.lease, portion)]);
    emitter.emitSorted(rows, Math.min(first, rows.count), Math.min(end, rows.count));
    rows.release();
    return emitter.finish();
  },
);

/** Writes the ranked rows of a state in batches of one bucket each. */
export const writeBuckets: LaneJob<FinishWork, Emitted> = laneJob('writeBuckets', (lane, work) => {
  const emitter = new Emitter(lane, work.destination);
  for (const spans of inRuns(gatherAll(lane.lease, work.portion), lane.limits.batchBytes)) {
    const rows = new SortedRows(lane, spans);
    for (let first = 0, end = 0; first < rows.count; first = end) {
      const bucket = rows.bucketAt(first);
      while (end < rows.count && rows.bucketAt(end) === bucket) end++;
      emitter.emitSorted(rows, first, end, bucket);
    }
    rows.release();
  }
  return emitter.finish();
});

/** Chooses the ranges of a full sort from a sample, and sends the sample to them. */
export const splitSample: LaneJob<{ portion: Portion; ranges: number }, Splitters> = laneJob(
  'splitSample',
  (lane, { portion, ranges }) => {
    const sample = new SortedRows(lane, [...gatherAll(lane.lease, portion)]);
    const splitters = chooseSplitters(lane, sample, ranges);
    useSplitters(lane, splitters);
    sample.spread();
    sample.release();
    return splitters;
  },
);

export const spreadRows: LaneJob<{ portion: Portion; splitters: Splitters }, void> = laneJob(
  'spreadRows',
  (lane, { portion, splitters }) => {
    useSplitters(lane, splitters);
    for (const records of gatherAll(lane.lease, portion)) {
      spread(lane, records);
      freeRecords(lane.lease, records);
    }
  },
);
