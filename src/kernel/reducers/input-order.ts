import {
  I32,
  increment,
  leave,
  loop,
  loopWhile,
  perModule,
  routine,
  variable,
  when,
} from '../../wasm/index.ts';
import { copyWords } from '../values/bytes.ts';
import type { Bytes } from '../values/value.ts';
import { RecordLayout } from './records.ts';
import { borrowScratch } from './scratch.ts';

/** Records with row numbers, which arrive in ascending runs, typically one from each lane. */
export class NumberedRecords extends RecordLayout {
  /** Sorts by row, in place, by merging the runs. There must be at least one record. */
  restoreOrder(records: Bytes): void {
    const sort = perModule(this, () =>
      routine('restoreOrder', [I32, I32], [], (address, length) => {
        when(this.endOfRun(address, address.add(length)).eq(address.add(length)), () => leave());
        borrowScratch(length.add(8), (spare) => {
          const [source, target] = [variable(address), variable(spare)];
          loop((done) => {
            const [from, to] = [source.get(), target.get()];
            const isSorted = this.mergePairsOfRuns({ address: from, length }, to);
            source.set(to);
            target.set(from);
            done(isSorted);
          });
          when(source.get().ne(address), () => copyWords(address, { address: spare, length }));
        });
      }),
    );
    sort(records.address, records.length);
  }

  /** Returns whether there was only one pair. */
  private mergePairsOfRuns({ address, length }: Bytes, target: I32): I32 {
    const end = address.add(length);
    const [start, lastStart] = [variable(address), variable(address)];
    loopWhile(
      () => start.get().ltU(end),
      () => {
        const middle = this.endOfRun(start.get(), end);
        const next = this.endOfRun(middle, end);
        this.mergeRuns(start.get(), middle, next, target.add(start.get().sub(address)));
        lastStart.set(start.get());
        start.set(next);
      },
    );
    return lastStart.get().eq(address);
  }

  private mergeRuns(start: I32, middle: I32, end: I32, target: I32): void {
    const [left, right, cursor] = [variable(start), variable(middle), variable(target)];
    loopWhile(
      () => left.get().ltU(middle).and(right.get().ltU(end)),
      () => {
        const [a, b] = [left.get(), right.get()];
        const takesLeft = this.row(a).get().le(this.row(b).get());
        const record = takesLeft.select(a, b);
        const size = this.sizeAt(record);
        this.copy(cursor.get(), record, size);
        increment(cursor, size);
        left.set(takesLeft.select(a.add(size), a));
        right.set(takesLeft.select(b, b.add(size)));
      },
    );
    const isLeftOver = left.get().ltU(middle);
    const rest = isLeftOver.select(left.get(), right.get());
    copyWords(cursor.get(), { address: rest, length: isLeftOver.select(middle, end).sub(rest) });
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
