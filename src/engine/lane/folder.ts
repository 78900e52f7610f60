import type { Tuning } from '../../core/query.ts';
import { foldRecords, touchRecords } from '../../kernel/kernels.ts';
import { type Lane, partitionsOf, RECORD_KINDS } from './lane.ts';
import { DENSE, SwissTable } from './swiss-table.ts';

/** Gathers partitions from all lanes into one lane's table. */
export class Folder {
  readonly table: SwissTable;
  private readonly lane: Lane;
  private readonly sources: readonly number[];
  private readonly prefetch: Tuning['prefetch'];

  constructor(lane: Lane, sources: readonly number[], prefetch: Tuning['prefetch']) {
    this.lane = lane;
    this.sources = sources;
    this.prefetch = prefetch;
    this.table = new SwissTable(lane);
    this.table.open(DENSE);
  }

  /** Takes the partition's records from every source, and frees them as it goes. */
  fold(partition: number): void {
    const { lane, table } = this;
    for (const kind of RECORD_KINDS) {
      for (const source of this.sources) {
        const partitions = partitionsOf(lane.lease, source, kind);
        for (const records of partitions.take(partition)) {
          const [from, to] = [records.address, records.address + records.length];
          if (this.loadsEarly) lane.run(touchRecords[kind], from, to);
          lane.complete(foldRecords[kind], from, to, () => table.grow(DENSE));
          partitions.free(records);
          lane.clearScratch();
        }
      }
    }
  }

  private get loadsEarly(): boolean {
    if (this.prefetch !== 'auto') return this.prefetch === 'on';
    return this.table.indexBytes > this.lane.limits.tableBytes;
  }
}
