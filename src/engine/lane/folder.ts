import { foldRecords, foldRepeats, touchRecords } from '../../kernel/kernels/records.ts';
import type { LaneTask } from './job.ts';
import type { Lane } from './lane.ts';
import { freeRecords } from './partitions.ts';
import { gather, type Portion } from './portion.ts';
import { DENSE, ROOMY, SwissTable } from './swiss-table.ts';

/** With this many rows for each group, it pays to make finding a key quicker and adding one slower. */
const MANY_REPEATS = 8;

/** Gathers partitions from all lanes into one lane's table. */
export class Folder {
  readonly table: SwissTable;
  private readonly lane: Lane;
  private readonly portion: Portion;
  private readonly task: LaneTask;

  constructor(lane: Lane, portion: Portion, task: LaneTask) {
    this.lane = lane;
    this.portion = portion;
    this.task = task;
    this.table = new SwissTable(lane);
    this.table.open(DENSE);
  }

  /** Takes the partition's records from every source, and frees them as it goes. */
  fold(partition: number): void {
    const { lane, table } = this;
    const { bet, options } = this.task;
    const { keys, records } = lane.blueprint;
    const groupsBefore = table.groups;
    let rowBytes = 0;
    // Groups first: they bring most keys at once, which makes the branches of both kinds predictable.
    for (const kind of ['group', 'row'] as const) {
      const repeats = kind === 'row' && bet.repeats >= MANY_REPEATS && keys.longStrings === 0;
      for (const span of gather(lane.lease, this.portion, kind, partition)) {
        const [from, to] = [span.address, span.address + span.length];
        if (repeats) table.thinOut(ROOMY);
        if (lane.loadsEarly(table.indexBytes, options.prefetch)) lane.run(touchRecords[kind], from, to);
        lane.complete((repeats ? foldRepeats : foldRecords)[kind], from, to, () => table.grow(DENSE));
        if (kind === 'row') rowBytes += span.length;
        freeRecords(lane.lease, span);
        lane.clearScratch();
      }
    }
    // All partitions are alike, so this holds for the next.
    bet.repeats = rowBytes / records.row.fixedBytes / Math.max(1, table.groups - groupsBefore);
  }
}
