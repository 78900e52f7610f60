import { type ColumnBuffers, rowBytes } from '../../arrow/read/record-batch.ts';
import { malformedColumn } from '../../core/malformed.ts';
import type { Vector } from '../../core/vectors.ts';
import { integerAt, mergeValidity } from './buffers.ts';
import { type Bench, type Cutter, cutValidity, FlatCutter } from './column-cutter.ts';
import { type HeldDictionary, toDictionary } from './dictionaries.ts';
import { aligned, Holding } from './holding.ts';

/** The runs that a slice overlaps. */
interface Runs {
  /** The number of the first, and of the last multiple of 8 up to it, where bitmaps can be cut. */
  readonly first: number;
  readonly base: number;
  /** Where each ends, counted from the start of the slice. */
  readonly ends: readonly number[];
}

/** Expands a run-end encoded column into dictionary indices. */
export class RunCutter implements Cutter {
  private readonly bench: Bench;
  private readonly buffers: ColumnBuffers;
  private readonly ends: ColumnBuffers;
  private readonly values: ColumnBuffers;
  private readonly valueCutter: FlatCutter;
  /** The run in which the next slice starts. */
  private run = 0;
  /** Kept for the next slice, since one long run can span many. */
  private latest: (HeldDictionary & { readonly base: number }) | undefined;

  constructor(bench: Bench, buffers: ColumnBuffers) {
    this.bench = bench;
    this.buffers = buffers;
    this.ends = buffers.runs!.ends;
    this.values = buffers.runs!.values;
    this.valueCutter = new FlatCutter(bench, this.values);
  }

  measure(from: number, to: number): number {
    const valuesPerRow = this.valueCutter.measure(0, this.values.rows) / this.buffers.rows;
    return aligned((to - from) * (rowBytes(this.buffers.layout) + valuesPerRow));
  }

  cut(from: number, to: number, holding: Holding): Vector {
    const runs = this.runsOf(from, to);
    const values = holding.allocate((to - from) * rowBytes(this.buffers.layout));
    if (this.values.column.dictionary) return this.repeatIndices(runs, values, from, to, holding);
    const { words } = this.bench.session.lease.arena;
    let at = values >>> 2;
    for (const [i, end] of runs.ends.entries()) {
      for (const stop = (values >>> 2) + end; at < stop; at++) words[at] = runs.first - runs.base + i;
    }
    const { dictionary, holding: entries } = this.valuesAsDictionary(runs);
    holding.keep(entries);
    return {
      validity: cutValidity(this.bench, this.buffers.validity, from, to, holding),
      values,
      dictionary,
    };
  }

  release(): void {
    this.latest?.holding.release();
    this.valueCutter.release();
  }

  private runsOf(from: number, to: number): Runs {
    const first = this.run;
    const width = rowBytes(this.ends.layout);
    const count = Math.min(this.ends.rows - first, to - from);
    const bytes = this.bench.store.read(this.ends.values.position + first * width, count * width);
    const ends: number[] = [];
    let reached = from;
    while (reached < to) {
      const end = ends.length < count ? integerAt(bytes, ends.length * width, width) : 0;
      if (end <= reached)
        throw malformedColumn(this.buffers.column.name, 'has run ends that do not rise to its length');
      ends.push(Math.min(end, to) - from);
      reached = end;
    }
    this.run += reached > to ? ends.length - 1 : ends.length;
    return { first, base: first - (first % 8), ends };
  }

  private valuesAsDictionary({ first, base, ends }: Runs): HeldDictionary {
    const length = first + ends.length - base;
    if (this.latest?.base === base && this.latest.dictionary.length === length) return this.latest;
    const { session } = this.bench;
    const holding = new Holding(session);
    const vector = this.valueCutter.cut(base, base + length, holding);
    this.latest?.holding.release();
    this.latest = { base, holding, dictionary: toDictionary(session, this.values.column, vector, length) };
    return this.latest;
  }

  /** For values that are dictionary indices themselves: repeats each, and its null, over its run. */
  private repeatIndices(
    { first, base, ends }: Runs,
    values: number,
    from: number,
    to: number,
    holding: Holding,
  ): Vector {
    const { arena } = this.bench.session.lease;
    const { bytes } = arena;
    const width = rowBytes(this.buffers.layout);
    const source = this.valueCutter.cut(base, first + ends.length, holding);
    const bitmapBytes = Math.ceil((to - from) / 8);
    const validity = holding.allocate(bitmapBytes);
    if (this.buffers.validity.length === 0) bytes.fill(0xff, validity, validity + bitmapBytes);
    else arena.write(validity, mergeValidity(this.bench.store, this.buffers.validity, from, to));
    let start = 0;
    for (const [i, end] of ends.entries()) {
      const run = first - base + i;
      bytes.fill(
        arena.slice(source.values + run * width, width),
        values + start * width,
        values + end * width,
      );
      if (source.validity !== 0 && (bytes[source.validity + (run >>> 3)]! & (1 << (run & 7))) === 0) {
        for (let row = start; row < end; row++) bytes[validity + (row >>> 3)]! &= ~(1 << (row & 7));
      }
      start = end;
    }
    return { validity, values, dictionary: source.dictionary };
  }
}
