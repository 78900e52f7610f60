import type { Span } from '../../core/vectors.ts';
import { keepListed, listRanked, sortListed, spreadRanked } from '../../kernel/order/kernels.ts';
import { ENTRY, Ranked, Ranking } from '../../kernel/order/ranked.ts';
import type { Lane } from './lane.ts';
import { freeRecords } from './partitions.ts';

/** Ranked rows in order. */
export class SortedRows {
  readonly count: number;
  private readonly lane: Lane;
  private readonly spans: readonly Span[];
  private readonly list: number;

  /** Takes the spans over. */
  constructor(lane: Lane, spans: readonly Span[]) {
    const { outputRecords, spec } = lane.blueprint;
    const leastBytes = Ranked.bytes + outputRecords.fixedBytes + 8 * Math.sign(spec.plan.order.length);
    const bytes = spans.reduce((sum, { length }) => sum + length, 0);
    const ranking = rankingOf(lane);
    this.lane = lane;
    this.spans = spans;
    this.list = ranking.listEnd = lane.lease.allocate(Math.ceil(bytes / leastBytes) * ENTRY.bytes);
    for (const { address, length } of spans) lane.run(listRanked, address, address + length);
    this.count = (ranking.listEnd - this.list) / ENTRY.bytes;
    lane.run(sortListed, this.list, ranking.listEnd);
    lane.clearScratch();
  }

  entryAt(position: number): number {
    return this.list + position * ENTRY.bytes;
  }

  /** A copy of a row's header and key, which is all that comparisons read. */
  keyAt(position: number): Uint8Array {
    const { arena } = this.lane.lease;
    const row = this.rowAt(position);
    // Rows are not aligned, so no struct can view them.
    return arena.slice(row, Ranked.bytes + arena.view.getUint32(row + 4, true));
  }

  /** Of a state's rows, whose key is their bucket. */
  bucketAt(position: number): number {
    return this.lane.lease.arena.view.getUint32(this.rowAt(position) + Ranked.bytes, true);
  }

  /** Sends each row to its range's partition. */
  spread(): void {
    for (const span of this.spans) spread(this.lane, span);
  }

  release(): void {
    this.lane.lease.free(this.list);
    for (const span of this.spans) freeRecords(this.lane.lease, span);
  }

  private rowAt(position: number): number {
    return this.lane.lease.arena.words[(this.entryAt(position) + ENTRY.row) >>> 2]!;
  }
}

export function rankingOf(lane: Lane): ReturnType<typeof Ranking.view> {
  return Ranking.view(lane.lease.arena, lane.frame.ranking);
}

export function spread(lane: Lane, { address, length }: Span): void {
  lane.scatter(spreadRanked, address, address + length, 'sorted');
}

/** Drops all but the lane's best `count` rows. The last of them is what later rows must beat. */
export function keepBest(lane: Lane, count: number): void {
  const ranking = rankingOf(lane);
  const rows = new SortedRows(lane, lane.partitions('ranked').take(0));
  // There are fewer if some have been spilled.
  if (rows.count >= count) {
    const key = rows.keyAt(count - 1);
    lane.lease.free(ranking.threshold);
    ranking.threshold = lane.lease.allocate(key.length);
    lane.lease.arena.write(ranking.threshold, key);
  }
  lane.scatter(keepListed, rows.entryAt(0), rows.entryAt(Math.min(count, rows.count)), 'ranked');
  ranking.added = 0;
  rows.release();
}

export interface Splitters {
  readonly address: number;
  readonly count: number;
}

/** Evenly spaced keys of a sample, which cut all rows into about so many ranges. */
export function chooseSplitters(lane: Lane, sample: SortedRows, ranges: number): Splitters {
  const { lease } = lane;
  const count = Math.min(ranges, sample.count) - 1;
  const keys = Array.from({ length: count }, (_, i) =>
    sample.keyAt(Math.floor(((i + 1) * sample.count) / (count + 1))),
  );
  const address = lease.allocate(keys.reduce((bytes, key) => bytes + 4 + key.length, 0));
  let end = address + count * 4;
  for (const [i, key] of keys.entries()) {
    lease.arena.words[(address >>> 2) + i] = end;
    lease.arena.write(end, key);
    end += key.length;
  }
  return { address, count };
}

export function useSplitters(lane: Lane, { address, count }: Splitters): void {
  const ranking = rankingOf(lane);
  ranking.splitters = address;
  ranking.splitterCount = count;
}
