import {
  I32,
  i32,
  i64,
  increment,
  leave,
  loopWhile,
  perModule,
  repeat,
  routine,
  variable,
  when,
} from '../../wasm/index.ts';
import { copyWords } from '../values/bytes.ts';
import type { Bytes } from '../values/value.ts';
import { RecordLayout } from './records.ts';
import { borrowScratch } from './scratch.ts';

const LAST_ROW = 2n ** 63n - 1n;

/** Records with row numbers, which arrive in ascending runs, typically one from each lane. */
export class NumberedRecords extends RecordLayout {
  /** Visits the records by row. There must be at least one. */
  forEachInOrder(records: Bytes, visit: (record: I32) => void): void {
    const reduce = perModule(this, () =>
      routine('reduceToTwoRuns', [I32, I32], [I32], (address, length) =>
        this.reduceToTwoRuns({ address, length }),
      ),
    );
    const { address, length } = records;
    this.interleave(address, reduce(address, length), address.add(length), visit);
  }

  /** Merges runs in place until at most two are left, and returns where the second starts. */
  private reduceToTwoRuns({ address, length }: Bytes): I32 {
    const end = address.add(length);
    const middle = this.endOfRun(address, end);
    when(this.endOfRun(middle, end).eq(end), () => leave(middle));
    borrowScratch(length.add(8), (spare) => {
      const [source, target] = [variable(address), variable(spare)];
      repeat((again) => {
        const [from, to] = [source.get(), target.get()];
        source.set(to);
        target.set(from);
        again(this.mergePairsOfRuns({ address: from, length }, to).gtU(2));
      });
      when(source.get().ne(address), () => copyWords(address, { address: spare, length }));
    });
    return this.endOfRun(address, end);
  }

  /** Returns the number of pairs. */
  private mergePairsOfRuns({ address, length }: Bytes, target: I32): I32 {
    const end = address.add(length);
    const [start, cursor, pairs] = [variable(address), variable(target), variable(i32(0))];
    repeat((again) => {
      const middle = this.endOfRun(start.get(), end);
      const next = this.endOfRun(middle, end);
      this.interleave(start.get(), middle, next, (record, size) => {
        this.copy(cursor.get(), record, size);
        increment(cursor, size);
      });
      increment(pairs);
      start.set(next);
      again(next.ltU(end));
    });
    return pairs.get();
  }

  /** Visits two neighbouring runs by row, staying with one for as long as it has the earlier rows. */
  private interleave(start: I32, middle: I32, end: I32, visit: (record: I32, size: I32) => void): void {
    const current = { cursor: variable(start), end: variable(middle) };
    const waiting = { cursor: variable(middle), end: variable(end) };
    repeat((again) => {
      const [next, nextEnd] = [waiting.cursor.get(), waiting.end.get()];
      const hasNext = next.ltU(nextEnd);
      const bound = hasNext.select(this.row(next).get(), i64(LAST_ROW));
      loopWhile(
        () => current.cursor.get().ltU(current.end.get()),
        (exit) => {
          const record = current.cursor.get();
          exit(this.row(record).get().gt(bound));
          const size = this.sizeAt(record);
          visit(record, size);
          current.cursor.set(record.add(size));
        },
      );
      waiting.cursor.set(current.cursor.get());
      waiting.end.set(current.end.get());
      current.cursor.set(next);
      current.end.set(nextEnd);
      again(hasNext);
    });
  }

  private endOfRun(start: I32, end: I32): I32 {
    const cursor = variable(start);
    const previous = variable(this.row(start).get());
    loopWhile(
      () => cursor.get().ltU(end),
      (exit) => {
        const row = this.row(cursor.get()).get();
        exit(row.lt(previous.get()));
        previous.set(row);
        increment(cursor, this.sizeAt(cursor.get()));
      },
    );
    return cursor.get();
  }
}
