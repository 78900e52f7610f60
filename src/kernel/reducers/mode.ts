import { variable, when } from '../../wasm/index.ts';
import { allocateScratch } from '../runtime/region.ts';
import { copyWords } from '../values/bytes.ts';
import { holdsBytes, SqlValue } from '../values/value.ts';
import { type AggregateFunction, implementation } from './reducer.ts';
import { distinctRecords, seenValues } from './seen-values.ts';
import { Tally } from './tally.ts';

/** The most frequent value, and of several the one that came first. */
export const mode: AggregateFunction = ({ type }) => {
  const tally = new Tally({ types: [type], hasRow: true, hasCount: true });
  return implementation({
    reducer: seenValues('mode', tally),
    finalize(seen) {
      const records = distinctRecords(tally, seen);
      const leader = variable(records.address);
      tally.forEach(records, (record) => {
        const [count, most] = [tally.count(record).get(), tally.count(leader.get()).get()];
        const isEarlier = tally.row(record).get().lt(tally.row(leader.get()).get());
        when(count.gt(most).or(count.eq(most).and(isEarlier)), () => leader.set(record));
      });
      return detached(tally.values(leader.get())[0]!);
    },
  });
};

/** The next compaction moves the records, and the value must outlast it. */
function detached(value: SqlValue): SqlValue {
  if (!holdsBytes(value.type)) return value;
  const address = allocateScratch(value.bytes.length);
  copyWords(address, value.bytes);
  return SqlValue.ofBytes(value.type, { address, length: value.bytes.length });
}
