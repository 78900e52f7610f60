import {
  block,
  type I32,
  i32,
  increment,
  type Jump,
  loopWhile,
  uint32,
  variable,
  when,
} from '../../wasm/index.ts';
import { frame } from '../frame.ts';
import type { Feed, Sink } from '../loop.ts';
import type { RecordLayout } from '../partitions/records.ts';
import { claim } from '../partitions/scatter.ts';
import { struct } from '../runtime/struct.ts';
import { copyPadded, copyWords } from '../values/bytes.ts';
import type { Bytes, SqlValue } from '../values/value.ts';
import { compareSortKeys, expectBefore, type SortTerm, sortKey } from './sort-key.ts';

/** A result row that waits to be sorted: this header, its sort key, then its values as a record. */
export const Ranked = struct('bytes', 'keyBytes');

/** What the kernels that order rows are told. */
export const Ranking = struct(
  /** The partition that ranked rows go to. */
  'slot',
  /** A ranked row that new ones must beat to be kept, or 0. */
  'threshold',
  /** Rows ranked since the driver last looked. */
  'added',
  'buckets',
  /** The addresses of ranked rows, in order, that separate the partitions of a full sort. */
  'splitters',
  'splitterCount',
  /** A uint32 for each partition: how many rows it was given. */
  'counts',
  /** Where the next entry is listed. */
  'listEnd',
);

/** What is sorted: a word of a ranked row's key, and the row's address. */
export const ENTRY = { word: 0, row: 8, bytes: 16 } as const;

const NO_KEY = { words: [], long: [] };

export function ranking(): ReturnType<typeof Ranking.at> {
  return Ranking.at(frame('ranking'));
}

export function keyOfRanked(row: I32): Bytes {
  return { address: row.add(Ranked.bytes), length: Ranked.at(row).keyBytes.get() };
}

/** Keeps a row for sorting, unless the threshold rules it out. Only then are its values computed. */
export function rank(
  layout: RecordLayout,
  terms: readonly SortTerm[],
  partition: I32,
  values: () => SqlValue[],
  pause: Jump,
): void {
  block((skip) => {
    const threshold = ranking().threshold.get();
    when(threshold, () => expectBefore(terms, threshold.add(Ranked.bytes), skip));
    const key = sortKey(terms);
    const record = layout.prepare(NO_KEY, values());
    const bytes = key.length.add(Ranked.bytes).add(record.bytes);
    const row = claim(frame('rankedRecords'), partition, bytes, pause);
    Ranked.at(row).bytes.set(bytes);
    Ranked.at(row).keyBytes.set(key.length);
    copyWords(row.add(Ranked.bytes), key);
    record.write(row.add(Ranked.bytes).add(key.length));
    increment(ranking().added);
  });
}

/** The ranked rows of a chunk. */
export const rankedRows: Feed<I32> = (row, visit) => {
  visit(row);
  return row.add(Ranked.at(row).bytes.get());
};

/** The ranked rows that entries point to. */
export const listedRows: Feed<I32> = (entry, visit) => {
  visit(uint32.load(entry, ENTRY.row));
  return entry.add(ENTRY.bytes);
};

export const toList: Sink<I32> = (row) => {
  const { listEnd } = ranking();
  uint32.store(listEnd.get(), row, ENTRY.row);
  increment(listEnd, ENTRY.bytes);
};

export function valuesOfRanked(layout: RecordLayout, row: I32): SqlValue[] {
  const key = keyOfRanked(row);
  return layout.read(key.address.add(key.length)).values;
}

export function copyRanked(row: I32, cursors: I32, partition: I32, pause: Jump): void {
  const length = Ranked.at(row).bytes.get();
  copyPadded(claim(cursors, partition, length, pause), { address: row, length });
}

/** Sends a row to the partition between whose splitters it belongs. */
export const toRange: Sink<I32> = (row, pause) => {
  const key = keyOfRanked(row);
  const [low, high] = [variable(i32(0)), variable(ranking().splitterCount.get())];
  // A row may go to either side of a splitter that it ties with. Tossing a coin keeps ties from piling up.
  const coins = variable(row.mul(0x9e37_79b9));
  loopWhile(
    () => low.get().ltU(high.get()),
    () => {
      const middle = low.get().add(high.get()).shrU(1);
      const splitter = uint32.element(ranking().splitters.get(), middle).get();
      const order = compareSortKeys(key, splitter.add(Ranked.bytes));
      const isAbove = order.add(coins.get().shrU(31)).gt(0);
      coins.set(coins.get().shl(1));
      low.set(isAbove.select(middle.add(1), low.get()));
      high.set(isAbove.select(high.get(), middle));
    },
  );
  copyRanked(row, frame('sortedRecords'), low.get(), pause);
  increment(uint32.element(ranking().counts.get(), low.get()));
};
