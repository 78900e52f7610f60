import { type Cell, type I32, type I64, variable, when } from '../../wasm/index.ts';
import { allocateScratch } from '../runtime/region.ts';
import { copyWords } from '../values/bytes.ts';
import { holdsBytes, SqlValue } from '../values/value.ts';
import { integerField, valueField } from './fields.ts';
import { distinctByHash } from './passes/by-hash.ts';
import { type AggregateFunction, implementation } from './reducer.ts';
import { distinctRecords, seenValues } from './seen-values.ts';
import { Tally } from './tally.ts';

/** The most frequent value, and of several the one that came first. */
export const mode: AggregateFunction = ({ type }) => {
  const tally = new Tally({ types: [type], hasRow: true, hasCount: true });
  const beats = (record: I32, most: Cell<I64>, earliest: Cell<I64>): I32 => {
    const count = tally.count(record).get();
    return count.gt(most.get()).or(count.eq(most.get()).and(tally.row(record).get().lt(earliest.get())));
  };
  return implementation({
    reducer: seenValues('mode', tally),
    finalize(seen) {
      const records = distinctRecords(tally, seen);
      const leader = variable(records.address);
      tally.forEach(records, (record) => {
        when(beats(record, tally.count(leader.get()), tally.row(leader.get())), () => leader.set(record));
      });
      return detached(tally.values(leader.get())[0]!);
    },
    inPasses: (passes) =>
      implementation({
        reducer: distinctByHash(passes, tally, {
          name: 'mode',
          fields: { leader: valueField(type), most: integerField(), earliest: integerField() },
          take: ({ leader, most, earliest }, record) =>
            when(beats(record, most, earliest), () => {
              leader.set(tally.values(record)[0]!);
              most.set(tally.count(record).get());
              earliest.set(tally.row(record).get());
            }),
        }),
        finalize: ({ leader }) => leader.get(),
      }),
  });
};

/** The next compaction moves the records, and the value must outlast it. */
function detached(value: SqlValue): SqlValue {
  if (!holdsBytes(value.type)) return value;
  const address = allocateScratch(value.bytes.length);
  copyWords(address, value.bytes);
  return SqlValue.ofBytes(value.type, { address, length: value.bytes.length });
}
