import { emitRows } from '../../kernel/kernels/groups.ts';
import { emitListed, rankGroups } from '../../kernel/order/kernels.ts';
import type { SpillFile } from '../../memory/spill.ts';
import { spillBatch, type WrittenBatch } from '../written.ts';
import type { Lane } from './lane.ts';
import { BLOCK_ROWS, OutputWriter } from './output.ts';
import { keepBest, rankingOf, type SortedRows } from './sorter.ts';
import type { SwissTable } from './swiss-table.ts';

/** Where finished groups go. */
export interface Destination {
  /** To ranked rows, for a later sort; otherwise straight to batches. */
  readonly ranked: boolean;
  /** Only this many of the first rows will be wanted. */
  readonly best?: number;
  readonly buckets?: number;
  /** Memory is short, so batches go here. */
  readonly file?: SpillFile;
}

export interface Emitted {
  /** Before HAVING. */
  readonly groups: number;
  readonly batches: readonly WrittenBatch[];
}

/** Turns finished groups into rows. */
export class Emitter {
  private readonly lane: Lane;
  private readonly destination: Destination;
  private readonly writer: OutputWriter;
  private groups = 0;

  constructor(lane: Lane, destination: Destination) {
    this.lane = lane;
    this.destination = destination;
    this.writer = new OutputWriter(lane.lease, lane.blueprint.spec.outputTypes, lane.limits);
    lane.frame.output = this.writer.address;
  }

  /** Empties the table, which ends with `partition`. About `expected` groups are to come, these included. */
  emitTable(table: SwissTable, partition: number, expected: number): void {
    if (this.destination.ranked) this.rank(table, partition);
    else {
      this.writer.write(table.groups, expected, (from, to) => {
        this.lane.run(emitRows, table.addressOf(from), table.addressOf(to));
        this.lane.clearScratch();
      });
    }
    this.groups += table.groups;
    table.clear();
  }

  emitSorted(rows: SortedRows, first: number, end: number, bucket?: number): void {
    this.writer.bucket = bucket;
    this.writer.write(end - first, 0, (from, to) =>
      this.lane.run(emitListed, rows.entryAt(first + from), rows.entryAt(first + to)),
    );
    this.writer.seal();
  }

  finish(): Emitted {
    const { file } = this.destination;
    const batches = this.writer.finish();
    const { lease, blueprint } = this.lane;
    return {
      groups: this.groups,
      batches: file
        ? batches.map((batch) => spillBatch(lease, file, blueprint.spec.outputTypes, batch))
        : batches,
    };
  }

  private rank(table: SwissTable, partition: number): void {
    const { lane } = this;
    const { best, buckets = 0 } = this.destination;
    const ranking = rankingOf(lane);
    ranking.slot = best === undefined ? partition : 0;
    ranking.buckets = buckets;
    for (let from = 0; from < table.groups; from += BLOCK_ROWS) {
      const to = Math.min(table.groups, from + BLOCK_ROWS);
      lane.scatter(rankGroups, table.addressOf(from), table.addressOf(to), 'ranked');
      lane.clearScratch();
      if (best !== undefined && ranking.added >= 2 * best) keepBest(lane, best);
    }
  }
}
