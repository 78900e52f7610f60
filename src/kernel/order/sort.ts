import {
  block,
  copyMemory,
  fillMemory,
  forRange,
  type I32,
  type I64,
  i32,
  i64,
  increment,
  int64,
  loop,
  loopWhile,
  uint32,
  variable,
  vector128,
  when,
} from '../../wasm/index.ts';
import { allocateScratch } from '../runtime/region.ts';
import { struct } from '../runtime/struct.ts';
import { ENTRY, keyOfRanked } from './ranked.ts';

/** Entries whose keys agree before `depth`, in bytes. `isLoaded` says that they hold the word at that depth. */
const Run = struct('from', 'to', 'depth', 'isLoaded');

const RADIX_BITS = 8;
const RADIX = 1 << RADIX_BITS;
const SHORT_RUN = 24 * ENTRY.bytes;

type Push = (from: I32, to: I32, depth: I32, isLoaded: number) => void;

/**
 * Sorts entries by their rows' keys: a radix sort from the first word on, each pass over the top eight bits
 * in which a run's words differ. No input makes it slow, and its stack is in memory, so none makes it deep.
 */
export function sortEntries(first: I32, end: I32): void {
  const spare = allocateScratch(end.sub(first));
  const offsets = allocateScratch(RADIX * 4);
  // Waiting runs never overlap, and each has two entries or more.
  const stack = allocateScratch(end.sub(first).shrU(1).add(Run.bytes));
  const top = variable(stack);
  const push: Push = (from, to, depth, isLoaded) =>
    when(to.sub(from).gtU(ENTRY.bytes), () => {
      const run = Run.at(top.get());
      run.from.set(from);
      run.to.set(to);
      run.depth.set(depth);
      run.isLoaded.set(isLoaded);
      increment(top, Run.bytes);
    });

  push(first, end, i32(0), 0);
  loopWhile(
    () => top.get().ne(stack),
    () =>
      block((next) => {
        increment(top, -Run.bytes);
        const run = Run.at(top.get());
        const [from, to, depth] = [run.from.get(), run.to.get(), run.depth.get()];
        when(run.isLoaded.get().not(), () => {
          // Keys that agree up to the end of one are equal.
          next(keyOfRanked(rowAt(from)).length.eq(depth));
          eachEntry(from, to, (entry) =>
            int64.store(entry, int64.load(keyOfRanked(rowAt(entry)).address.add(depth))),
          );
        });
        when(
          to.sub(from).leU(SHORT_RUN),
          () => {
            insertionSort(from, to);
            pushTies(from, to, depth, push);
          },
          () => radixPass(from, to, depth, spare, offsets, push),
        );
      }),
  );
}

function rowAt(entry: I32): I32 {
  return uint32.load(entry, ENTRY.row);
}

function eachEntry(from: I32, to: I32, visit: (entry: I32) => void): void {
  forRange(from, to, ENTRY.bytes, visit);
}

function insertionSort(from: I32, to: I32): void {
  eachEntry(from.add(ENTRY.bytes), to, (entry) => {
    const moving = vector128.load(entry);
    const hole = variable(entry);
    loop((placed) => {
      placed(hole.get().eq(from));
      const before = hole.get().sub(ENTRY.bytes);
      placed(int64.load(before).leU(moving.i64Lane(0)));
      vector128.store(hole.get(), vector128.load(before));
      hole.set(before);
    });
    vector128.store(hole.get(), moving);
  });
}

function pushTies(from: I32, to: I32, depth: I32, push: Push): void {
  const start = variable(from);
  eachEntry(from.add(ENTRY.bytes), to, (entry) =>
    when(int64.load(entry).ne(int64.load(start.get())), () => {
      push(start.get(), entry, depth.add(8), 0);
      start.set(entry);
    }),
  );
  push(start.get(), to, depth.add(8), 0);
}

function radixPass(from: I32, to: I32, depth: I32, spare: I32, offsets: I32, push: Push): void {
  const [lowest, highest] = [variable(i64(-1)), variable(i64(0))];
  eachEntry(from, to, (entry) => {
    const word = int64.load(entry);
    lowest.set(word.ltU(lowest.get()).select(word, lowest.get()));
    highest.set(word.gtU(highest.get()).select(word, highest.get()));
  });
  const spread = highest.get().sub(lowest.get());
  when(
    spread.isZero(),
    () => push(from, to, depth.add(8), 0),
    () => {
      const shift = i64(64 - RADIX_BITS)
        .sub(spread.leadingZeros())
        .max(0);
      const offsetOf = (word: I64) => uint32.element(offsets, word.sub(lowest.get()).shrU(shift).toI32());
      fillMemory(offsets, 0, RADIX * 4);
      eachEntry(from, to, (entry) => increment(offsetOf(int64.load(entry)), ENTRY.bytes));
      const total = variable(i32(0));
      forRange(offsets, offsets.add(RADIX * 4), 4, (digit) => {
        const [start, bytes] = [total.get(), uint32.load(digit)];
        uint32.store(digit, start);
        total.set(start.add(bytes));
        push(from.add(start), from.add(total.get()), depth, 1);
      });
      eachEntry(from, to, (entry) => {
        const moving = vector128.load(entry);
        const offset = offsetOf(moving.i64Lane(0));
        vector128.store(spare.add(offset.get()), moving);
        increment(offset, ENTRY.bytes);
      });
      copyMemory(from, spare, to.sub(from));
    },
  );
}
