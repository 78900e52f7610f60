import {
  type ColumnBuffers,
  type Extent,
  hasViews,
  offsetBytes,
  rowBytes,
  totalLength,
  valuesBytes,
} from '../../arrow/read/record-batch.ts';
import type { Span, Vector } from '../../core/vectors.ts';
import type { Arena } from '../../memory/arena.ts';
import type { Session } from '../session.ts';
import { bufferOfView, integerAt, mergeValidity, stringRange, VIEW } from './buffers.ts';
import type { Dictionaries } from './dictionaries.ts';
import { aligned, Holding } from './holding.ts';
import { place, type Store } from './stores.ts';

/** Brings one column of one message into the arena, a range of rows at a time and in order. */
export interface Cutter {
  /** About how many bytes these rows take. */
  measure(from: number, to: number): number;
  /** `from` is a multiple of 8. */
  cut(from: number, to: number, holding: Holding): Vector;
  release(): void;
}

/** View data up to this share of the budget is copied whole, which is quicker than finding each slice's part. */
const SHARED_VIEW_DATA = 1 / 256;

/** What the cutters of one message share. */
export interface Bench {
  readonly session: Session;
  readonly store: Store;
  readonly dictionaries: Dictionaries;
}

export function cutValidity(
  bench: Bench,
  bitmaps: readonly Extent[],
  from: number,
  to: number,
  holding: Holding,
): number {
  if (bitmaps.length === 0) return 0;
  const length = Math.ceil((to - from) / 8);
  if (bitmaps.length === 1) return place(bench, bitmaps[0]!.position + from / 8, length, holding);
  const address = holding.allocate(length);
  bench.session.lease.arena.write(address, mergeValidity(bench.store, bitmaps, from, to));
  return address;
}

export class FlatCutter implements Cutter {
  private readonly bench: Bench;
  private readonly arena: Arena;
  private readonly buffers: ColumnBuffers;
  private readonly dataBytes: number;
  /** Every data buffer of a column of views, once slices share them. */
  private shared: { readonly table: Span; readonly holding: Holding } | undefined;
  private copiedViewData = 0;

  constructor(bench: Bench, buffers: ColumnBuffers) {
    this.bench = bench;
    this.arena = bench.session.lease.arena;
    this.buffers = buffers;
    this.dataBytes = totalLength(buffers.data);
  }

  measure(from: number, to: number): number {
    const { layout, validity, rows } = this.buffers;
    const bitmap = validity.length > 0 ? aligned((to - from) / 8) : 0;
    const data =
      offsetBytes(layout) > 0
        ? this.offsetAt(to) - this.offsetAt(from)
        : (this.dataBytes * (to - from)) / rows;
    return (
      bitmap + aligned(valuesBytes(layout, to - from)) + aligned(Math.min(Math.max(0, data), this.dataBytes))
    );
  }

  cut(from: number, to: number, holding: Holding): Vector {
    const { bench, buffers } = this;
    const { column, layout } = buffers;
    const rows = to - from;
    const validity = cutValidity(bench, buffers.validity, from, to, holding);
    const values = place(
      bench,
      buffers.values.position + from * rowBytes(layout),
      valuesBytes(layout, rows),
      holding,
    );
    if (offsetBytes(layout) > 0) return { validity, values, data: this.cutStrings(values, rows, holding) };
    if (hasViews(layout)) return { validity, values, data: this.cutViewData(values, rows, holding) };
    return bench.dictionaries.attach(column, { validity, values }, rows, holding);
  }

  release(): void {
    this.shared?.holding.release();
  }

  private offsetAt(row: number): number {
    const width = offsetBytes(this.buffers.layout);
    return integerAt(this.bench.store.read(this.buffers.values.position + row * width, width), 0, width);
  }

  /** Offsets stay as they are, so the span starts where the bytes before this slice would have been. */
  private cutStrings(offsets: number, rows: number, holding: Holding): Span {
    const { position, length } = stringRange(this.buffers, this.arena.bytes, offsets, rows);
    const address = place(this.bench, this.buffers.data[0]!.position + position, length, holding);
    return { address: (address - position) >>> 0, length: position + length };
  }

  /**
   * Writers append strings in row order, so a slice needs only a short range of a few buffers. Once views turn
   * out to jump about, the same bytes would be copied over and over, and all slices share one copy instead.
   */
  private cutViewData(views: number, rows: number, holding: Holding): Span {
    const { data } = this.buffers;
    const whole = (): Extent[] => data.map(({ length }) => ({ position: 0, length }));
    if (rows === this.buffers.rows) return this.placeViewData(whole(), holding);
    const { store, session } = this.bench;
    const isLarge = !store.resident && this.dataBytes > session.budget * SHARED_VIEW_DATA;
    if (!this.shared && isLarge && data.length <= rows) {
      const ranges = this.rangesInUse(views, rows);
      this.copiedViewData += totalLength(ranges);
      const fairShare = 2 * this.dataBytes;
      if (this.copiedViewData <= fairShare) return this.placeViewData(ranges, holding);
    }
    if (this.shared === undefined) {
      const holding = new Holding(this.bench.session);
      this.shared = { table: this.placeViewData(whole(), holding), holding };
    }
    holding.keep(this.shared.holding);
    return this.shared.table;
  }

  /** It covers every view that is sound. The others reach past these ranges too, so `inspect` refuses them. */
  private rangesInUse(views: number, rows: number): Extent[] {
    const { words } = this.arena;
    const { data } = this.buffers;
    const starts = new Uint32Array(data.length).fill(-1);
    const ends = new Float64Array(data.length);
    for (let row = 0, at = views >>> 2; row < rows; row++, at += VIEW.words) {
      const length = words[at + VIEW.length]!;
      const index = length > VIEW.maxInline ? bufferOfView(words, at, data) : undefined;
      if (index === undefined) continue;
      const offset = words[at + VIEW.offset]!;
      if (offset < starts[index]!) starts[index] = offset;
      if (offset + length > ends[index]!) ends[index] = offset + length;
    }
    return Array.from(ends, (end, i) =>
      end === 0 ? { position: 0, length: 0 } : { position: starts[i]!, length: end - starts[i]! },
    );
  }

  private placeViewData(ranges: readonly Extent[], holding: Holding): Span {
    const table = holding.allocate(8 * ranges.length);
    for (const [i, { position, length }] of ranges.entries()) {
      const address = place(this.bench, this.buffers.data[i]!.position + position, length, holding);
      this.arena.words[(table >>> 2) + 2 * i] = address - position;
      this.arena.words[(table >>> 2) + 2 * i + 1] = Math.min(position + length, 2 ** 32 - 1);
    }
    return { address: table, length: ranges.length };
  }
}
