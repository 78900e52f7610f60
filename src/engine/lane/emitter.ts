import { emitRows } from '../../kernel/kernels.ts';
import type { Lane } from './lane.ts';
import { OutputWriter, type WrittenBatch } from './output.ts';
import type { SwissTable } from './swiss-table.ts';

export interface Emitted {
  /** Before HAVING. */
  readonly groups: number;
  readonly batches: readonly WrittenBatch[];
}

/** Turns finished groups into rows. */
export class Emitter {
  private readonly lane: Lane;
  private readonly writer: OutputWriter;
  private groups = 0;

  constructor(lane: Lane) {
    const types = lane.blueprint.spec.plan.outputs.map(({ expression }) => expression.type);
    this.lane = lane;
    this.writer = new OutputWriter(lane.lease, types, lane.limits);
    lane.frame.output = this.writer.address;
  }

  /** Empties the table. About `expected` groups are still to come, these included. */
  emit(table: SwissTable, expected: number): void {
    this.writer.write(table.groups, expected, (from, to) => {
      this.lane.run(emitRows, table.addressOf(from), table.addressOf(to));
      this.lane.clearScratch();
    });
    this.groups += table.groups;
    table.clear();
  }

  finish(): Emitted {
    return { groups: this.groups, batches: this.writer.finish() };
  }
}
