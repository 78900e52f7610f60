import { MIB } from '../../arrow/read/limits.ts';
import type { Selection } from '../../arrow/read/record-batch.ts';
import type { Batch } from '../../core/vectors.ts';
import { type Bench, type Cutter, FlatCutter } from './column-cutter.ts';
import { Holding } from './holding.ts';
import { RunCutter } from './run-cutter.ts';

/** Small enough that recycled pages are still in the cache when a kernel reads them. */
const SLICE_BYTES = 2 * MIB;
const MAX_SLICE_ROWS = 2 ** 20;
const ROW_MULTIPLE = 64;

/** Cuts a message into batches, copying each only when it is asked for. */
export function* slices(bench: Bench, { rows, columns }: Selection): Iterable<Batch> {
  const { session, store } = bench;
  const cutters = columns.map(
    (buffers): Cutter => new (buffers.runs ? RunCutter : FlatCutter)(bench, buffers),
  );
  const measure = (from: number, to: number): number =>
    cutters.reduce((bytes, cutter) => bytes + cutter.measure(from, to), 0);
  // Slices of equal size, so that none is a sliver.
  const step = roundUp(
    rows / Math.max(Math.round(measure(0, rows) / SLICE_BYTES), Math.ceil(rows / MAX_SLICE_ROWS)),
  );
  for (let from = 0, to = 0; from < rows; from = to) {
    session.throwIfStopped();
    to = Math.min(rows, from + step);
    let bytes = measure(from, to);
    // Long strings can bunch up.
    while (bytes > 4 * SLICE_BYTES && to - from > ROW_MULTIPLE) {
      to = from + roundUp((to - from) / 2);
      bytes = measure(from, to);
    }
    const holding = new Holding(session, store.resident ? 0 : bytes);
    if (store.resident) holding.keep(store.resident.holding);
    const vectors = cutters.map((cutter) => cutter.cut(from, to, holding));
    yield holding.toBatch(to - from, vectors, bytes);
  }
  for (const cutter of cutters) cutter.release();
}

function roundUp(rows: number): number {
  return Math.ceil(rows / ROW_MULTIPLE) * ROW_MULTIPLE;
}
