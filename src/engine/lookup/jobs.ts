import { insertRows, touchRows } from '../../kernel/kernels/rows.ts';
import { lookUpRows } from '../../kernel/lookup/kernels.ts';
import { clearRegion } from '../../kernel/runtime/region.ts';
import { type LaneJob, laneJob } from '../lane/job.ts';
import type { Lane } from '../lane/lane.ts';
import { bindRows, inspectRows, morselsOf, type Rows } from '../lane/morsel.ts';
import { OutputWriter } from '../lane/output.ts';
import { DENSE, type LoadLimit, SwissTable } from '../lane/swiss-table.ts';
import type { WrittenBatch } from '../written.ts';

/** Inserts rows into a lane's resident table, in order. It stops, and says so, at a key past `most`. */
export const fillTable: LaneJob<{ rows: Rows; most: number }, boolean> = laneJob(
  'fillTable',
  (lane, { rows, most }, { options }) => {
    const table = new SwissTable(lane);
    const load: LoadLimit = (slots) => Math.min(DENSE(slots), most / slots);
    table.open(load);
    for (const morsel of checked(lane, rows)) {
      for (let at = morsel.from; at < morsel.to; ) {
        at = lane.probe(insertRows, touchRows, table.indexBytes, options, at, morsel.to);
        if (at < morsel.to && table.groups === most) return true;
        if (at < morsel.to) table.grow(load);
      }
      lane.clearScratch();
    }
    return false;
  },
);

export interface Probe {
  readonly rows: Rows;
  /** A resident table, and the owner of its pages. */
  readonly table: number;
  readonly owner: number;
  readonly set: number;
}

export const lookUp: LaneJob<Probe, WrittenBatch[]> = laneJob('lookUp', (lane, probe, { options }) => {
  const writer = new OutputWriter(lane.lease, lane.blueprint.spec.outputTypes, lane.limits);
  Object.assign(lane.frame, { table: probe.table, set: probe.set, output: writer.address });
  lane.context.lender = probe.owner;
  const { indexBytes } = new SwissTable(lane);
  for (const { from, to } of checked(lane, probe.rows)) {
    writer.write(to - from, probe.rows.to - from, (first, end) => {
      lane.probe(lookUpRows, touchRows, indexBytes, options, from + first, from + end);
      lane.clearScratch();
      clearRegion(lane.lease, lane.context.heap);
    });
  }
  return writer.finish();
});

/** The kernels of a resident table allow for any shape, so there is only the checking to do. */
function* checked(lane: Lane, rows: Rows): Iterable<Rows> {
  for (const morsel of morselsOf(rows, lane.limits.morselRows)) {
    inspectRows(lane.lease.arena, lane.blueprint.spec, morsel);
    bindRows(lane, morsel);
    yield morsel;
  }
}
