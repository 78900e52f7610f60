import { endPass as endPassKernel, foldSlice } from '../../kernel/passes.ts';
import { type Destination, type Emitted, Emitter } from './emitter.ts';
import { type LaneJob, laneJob } from './job.ts';
import { Lane } from './lane.ts';
import { freeRecords } from './partitions.ts';
import { gatherAll, type Portion } from './portion.ts';
import { DENSE, SwissTable } from './swiss-table.ts';

// The jobs that finish a partition in passes. Its table stays in one lane from task to task.

/** The keys whose `Hash.slice` is in this range. */
export interface Slice {
  readonly start: number;
  readonly width: number;
}

/** The id of the spec that the table is laid out by. */
interface InPasses {
  readonly spec: number;
}

function passJob<Args, Result>(
  name: string,
  run: (lane: Lane, table: SwissTable, args: Args, writer: Lane) => Result,
): LaneJob<InPasses & Args, Result> {
  return laneJob(name, (writer, args, { address }, { kernels }) => {
    const lane = new Lane(writer.lease, address, kernels(args.spec), writer.limits);
    const result = run(lane, new SwissTable(lane), args, writer);
    lane.leave();
    return result;
  });
}

/** Folds records that are on disk, and leaves them there. Returns the memory that a split of the keys would halve. */
export const foldPart: LaneJob<
  InPasses & { portion: Portion; slice: Slice; pass: 'first' | 'later' },
  number
> = passJob('foldPart', (lane, table, { portion, slice, pass }, writer) => {
  lane.frame.sliceStart = slice.start;
  lane.frame.sliceWidth = slice.width;
  table.open(DENSE);
  for (const [kind, kernel] of Object.entries(foldSlice(writer.blueprint)[pass])) {
    for (const records of gatherAll(lane.lease, { ...portion, kinds: [kind as 'row' | 'group'] })) {
      lane.complete(kernel, records.address, records.address + records.length, () => table.grow(DENSE));
      freeRecords(lane.lease, records);
      lane.clearScratch();
    }
  }
  // The index, and growing the table or writing its rows, take twice as much again.
  return table.groups > 1 ? 3 * table.groups * lane.blueprint.table.rowBytes + table.heapBytes : 0;
});

/** Returns whether another pass is needed. */
export const endPass: LaneJob<InPasses, boolean> = passJob('endPass', (lane, table) => {
  lane.frame.tally = 0;
  lane.run(endPassKernel, table.addressOf(0), table.addressOf(table.groups));
  return lane.frame.tally !== 0;
});

export const finishSlice: LaneJob<InPasses & { partition: number; destination: Destination }, Emitted> =
  passJob('finishSlice', (lane, table, { partition, destination }) => {
    const emitter = new Emitter(lane, destination);
    emitter.emitTable(table, partition, 0);
    table.close();
    return emitter.finish();
  });

export const dropSlice: LaneJob<InPasses, void> = passJob('dropSlice', (_, table) => {
  table.clear();
  table.close();
});
