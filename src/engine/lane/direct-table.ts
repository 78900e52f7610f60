import type { Vector } from '../../core/vectors.ts';
import { clearDirect, flushDirect } from '../../kernel/kernels/groups.ts';
import { measureKeys } from '../../kernel/kernels/rows.ts';
import { clearRegion } from '../../kernel/runtime/region.ts';
import { DIMENSION } from '../../kernel/table/direct.ts';
import type { Lane } from './lane.ts';
import type { ScanOptions } from './scanner.ts';

/** The values of one key that have a place. It is empty if `highest` is below `lowest`. */
interface Range {
  readonly lowest: bigint;
  readonly highest: bigint;
}

/** What a lane remembers of its direct table. */
export interface DirectMemo {
  /** Absent while there is no table. */
  ranges?: readonly Range[];
  /** The ids of the dictionaries whose indices the table is laid out by. */
  dictionaries: string;
  cells: number;
  /** Cells that the lane has cleared, less the rows that it has taken: what direct tables have cost. */
  debt: number;
}

/** A table may take this much for each entry of a dictionary, however long that is. */
const BYTES_PER_ENTRY = 64;

const EMPTY: Range = { lowest: 2n ** 63n - 1n, highest: -(2n ** 63n) };

/** The memory of a lane's direct table, and the choice of its ranges. */
export class DirectTable {
  private readonly lane: Lane;
  private readonly memo: DirectMemo;
  private readonly cellBytes: number;

  constructor(lane: Lane, memo: DirectMemo) {
    this.lane = lane;
    this.memo = memo;
    this.cellBytes = lane.blueprint.direct?.cellBytes ?? 0;
  }

  get exists(): boolean {
    return this.memo.ranges !== undefined;
  }

  get cells(): number {
    return this.exists ? this.memo.cells : 0;
  }

  get bytes(): number {
    return this.cells * this.cellBytes;
  }

  /** Call it before `vectors` are bound: indices mean something only beside their own dictionary. */
  expect(vectors: readonly Vector[]): void {
    const dictionaries = this.dictionariesIn(vectors)
      .map((dictionary) => dictionary?.id)
      .join();
    if (dictionaries !== this.memo.dictionaries) this.flush();
    this.memo.dictionaries = dictionaries;
  }

  /** Lays the table out anew so that these rows fit, unless that would not pay. */
  refit(
    vectors: readonly Vector[],
    from: number,
    to: number,
    { expectedRows = 0, heapBytes = 0 }: ScanOptions,
  ): boolean {
    const needed = this.measure(vectors, from, to);
    const grown = needed.map((range, key) => union(range, this.memo.ranges?.[key] ?? EMPTY));
    const isIndex = this.dictionariesIn(vectors);
    const roomy = (ranges: Range[]): Range[] =>
      ranges.map((range, key) => (isIndex[key] ? range : withMargins(range, this.memo.ranges?.[key])));
    const { limits, blueprint, tableShrinkage } = this.lane;
    // Otherwise each row would fetch its entry from a dictionary that misses the cache just as often.
    const entries = Math.max(...isIndex.map((dictionary) => dictionary?.length ?? 0));
    const bytes = Math.max(limits.directBytes, Math.min(entries * BYTES_PER_ENTRY, heapBytes));
    const most = Math.min(
      bytes / blueprint.state.footprint / tableShrinkage,
      2 * Math.max(expectedRows, entries) - this.memo.debt,
    );
    // With sorted keys only the last fits: a window that moves along.
    const ranges = [roomy(grown), grown, roomy(needed)].find((candidate) => this.cellsFor(candidate) <= most);
    this.flush();
    if (ranges !== undefined) this.layOut(ranges);
    return ranges !== undefined;
  }

  /** Moves the groups to the lane's partitions, and gives back the memory. */
  flush(): void {
    if (!this.exists) return;
    const { lane, memo } = this;
    const { cells } = lane.frame;
    lane.flush(flushDirect, cells, cells + this.bytes);
    lane.lease.free(cells);
    clearRegion(lane.lease, lane.context.heap);
    memo.ranges = undefined;
  }

  private dictionariesIn(vectors: readonly Vector[]): Vector['dictionary'][] {
    const { blueprint } = this.lane;
    return blueprint.keyColumns.map((_, key) => vectors[blueprint.dictionaryOf(key) ?? -1]?.dictionary);
  }

  private measure(vectors: readonly Vector[], from: number, to: number): Range[] {
    const { view } = this.lane.lease.arena;
    const dictionaries = this.dictionariesIn(vectors);
    for (const key of dictionaries.keys()) {
      view.setBigInt64(this.field(key, 'lowest'), EMPTY.lowest, true);
      view.setBigInt64(this.field(key, 'highest'), EMPTY.highest, true);
    }
    if (dictionaries.includes(undefined)) this.lane.run(measureKeys, from, to);
    return dictionaries.map((dictionary, key) => ({
      lowest: dictionary ? 0n : view.getBigInt64(this.field(key, 'lowest'), true),
      highest: dictionary
        ? BigInt(dictionary.length - 1)
        : view.getBigInt64(this.field(key, 'highest'), true),
    }));
  }

  private layOut(ranges: readonly Range[]): void {
    const { lane, memo } = this;
    const { view } = lane.lease.arena;
    let stride = this.cellBytes;
    for (const [key, range] of ranges.entries()) {
      view.setBigInt64(this.field(key, 'base'), range.lowest, true);
      view.setUint32(this.field(key, 'size'), sizeOf(range), true);
      view.setUint32(this.field(key, 'stride'), stride, true);
      stride *= this.places(range, key);
    }
    memo.ranges = ranges;
    memo.cells = stride / this.cellBytes;
    memo.debt += memo.cells;
    lane.frame.cells = lane.lease.allocate(stride);
    lane.run(clearDirect, lane.frame.cells, lane.frame.cells + stride);
  }

  private cellsFor(ranges: readonly Range[]): number {
    return ranges.reduce((cells, range, key) => cells * this.places(range, key), 1);
  }

  private places(range: Range, key: number): number {
    return Math.max(1, sizeOf(range) + Number(this.lane.blueprint.keyColumns[key]!.nullable));
  }

  private field(key: number, name: keyof typeof DIMENSION): number {
    return this.lane.frame.dimensions + key * DIMENSION.bytes + DIMENSION[name];
  }
}

function sizeOf({ lowest, highest }: Range): number {
  return highest < lowest ? 0 : Number(highest - lowest + 1n);
}

function union(a: Range, b: Range): Range {
  const [lower, higher] = [a.lowest < b.lowest ? a : b, a.highest > b.highest ? a : b];
  return { lowest: lower.lowest, highest: higher.highest };
}

/** A little room on both sides at first, and later half as much again on whichever side was overrun. */
function withMargins(range: Range, before: Range | undefined): Range {
  if (sizeOf(range) === 0) return range;
  const size = range.highest - range.lowest + 1n;
  const margin = (overrun: boolean): bigint => (before === undefined ? size / 64n : overrun ? size / 2n : 0n);
  return {
    lowest: range.lowest - margin(range.lowest < (before?.lowest ?? 0n)),
    highest: range.highest + margin(range.highest > (before?.highest ?? 0n)),
  };
}
