import type { Tuning } from '../../core/query.ts';
import { foldRecords, touchRecords } from '../../kernel/kernels.ts';
import { type Lane, PAYLOAD_KINDS } from './lane.ts';
import { freeRecords } from './partitions.ts';
import { gather, type Portion } from './portion.ts';
import { DENSE, SwissTable } from './swiss-table.ts';

/** Gathers partitions from all lanes into one lane's table. */
export class Folder {
  readonly table: SwissTable;
  private readonly lane: Lane;
  private readonly portion: Portion;
  private readonly prefetch: Tuning['prefetch'];

  constructor(lane: Lane, portion: Portion, prefetch: Tuning['prefetch']) {
    this.lane = lane;
    this.portion = portion;
    this.prefetch = prefetch;
    this.table = new SwissTable(lane);
    this.table.open(DENSE);
  }

  /** Takes the partition's records from every source, and frees them as it goes. */
  fold(partition: number): void {
    const { lane, table } = this;
    for (const kind of PAYLOAD_KINDS) {
      for (const records of gather(lane.lease, this.portion, kind, partition)) {
        const [from, to] = [records.address, records.address + records.length];
        if (table.wantsEarlyLoads(this.prefetch)) lane.run(touchRecords[kind], from, to);
        lane.complete(foldRecords[kind], from, to, () => table.grow(DENSE));
        freeRecords(lane.lease, records);
        lane.clearScratch();
      }
    }
  }
}
