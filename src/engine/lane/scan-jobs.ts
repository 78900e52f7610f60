import { covers, type Shape } from '../../kernel/shape.ts';
import { SLICE_MS } from '../limits.ts';
import { Folder } from './folder.ts';
import { type LaneJob, laneJob, reshape } from './job.ts';
import { PAYLOAD_KINDS } from './lane.ts';
import { inspectRows, morselsOf, type Rows } from './morsel.ts';
import { gatherAll, type Portion, type Spilled, spillPortion } from './portion.ts';
import { Scanner } from './scanner.ts';

// The jobs of the partial phase.

export interface Scanned {
  /** From the start of the work. The rest is for another task. */
  readonly rows: number;
  /** What the next morsel needs, if the kernels cannot take it. */
  readonly shape?: Shape;
}

/** A morsel is scanned once for each grouping set, so past this many it shrinks. */
const SETS_PER_MORSEL = 8;

/** Aggregates rows, a morsel at a time, until they end or the time is up. */
export const scan: LaneJob<readonly Rows[], Scanned> = laneJob('scan', (lane, work, { bet, options }) => {
  const { spec } = lane.blueprint;
  const scanner = new Scanner(lane, bet, options);
  const shrink = Math.ceil((spec.plan.groupingSets?.length ?? 1) / SETS_PER_MORSEL);
  const step = Math.ceil(lane.limits.morselRows / shrink / 64) * 64;
  const deadline = performance.now() + SLICE_MS;
  let rows = 0;
  for (const piece of work) {
    for (const morsel of morselsOf(piece, step)) {
      if (rows > 0 && performance.now() > deadline) return { rows };
      const shape = inspectRows(lane.lease.arena, spec, morsel);
      if (!covers(spec.shape, shape)) return { rows, shape };
      scanner.scan(morsel);
      rows += morsel.to - morsel.from;
    }
  }
  return { rows };
});

/** Moves all of a lane's groups to its partitions. */
export const flush: LaneJob<undefined, void> = laneJob('flush', (lane, _, { bet, options }) =>
  new Scanner(lane, bet, options).flush(),
);

/** Leaves one record for each group. */
export const compact: LaneJob<Portion, void> = laneJob('compact', (lane, portion, task) => {
  const folder = new Folder(lane, portion, task);
  for (const partition of portion.partitions) {
    folder.fold(partition);
    folder.table.flush();
  }
  folder.table.close();
});

export const spillRecords: LaneJob<Portion, Spilled[]> = laneJob('spillRecords', (lane, portion) =>
  spillPortion(lane.lease, portion),
);

/** Brings back records that were spilled under an older spec. */
export const reload: LaneJob<{ portion: Portion; spec: number }, void> = laneJob(
  'reload',
  (lane, { portion, spec }, _, { kernels }) => {
    for (const kind of PAYLOAD_KINDS) {
      reshape(lane, kernels(spec).blueprint, kind, gatherAll(lane.lease, { ...portion, kinds: [kind] }));
    }
  },
);
