import { type I32, type I64, i64, increment, when } from '../../../wasm/index.ts';
import { bufferField, integerField } from '../fields.ts';
import { hashValue } from '../hash.ts';
import type { RecordContents } from '../records.ts';
import { type Fields, type Reducer, reducer, type State } from '../reducer.ts';
import type { Tally } from '../tally.ts';
import { dropRecords, FEWEST_KEPT, type Passes, seedOf } from './passes.ts';

const HASHES = 2 ** 32;

const fields = { kept: bufferField(), firstHash: integerField(), halvings: integerField() };
type Range = State<typeof fields>;

/** What becomes of the distinct values. */
export interface Consumer<F extends Fields> {
  readonly name: string;
  readonly fields: F;
  /** It gets the one record of each value, in no order. */
  take(state: State<F>, record: I32): void;
}

/** Finds distinct values one range of their hashes at a time. A range is halved whenever its values do not fit. */
export function distinctByHash<F extends Fields>(
  passes: Passes,
  tally: Tally,
  consumer: Consumer<F>,
): Reducer<typeof fields & F> {
  const width = ({ halvings }: Range): I64 => i64(HASHES).shrU(halvings.get());
  const isInRange = (range: Range, { values }: RecordContents): I32 =>
    values.reduce(hashValue, seedOf(passes)).shrU(32).sub(range.firstHash.get()).ltU(width(range));

  function makeRoom(range: Range): void {
    const { kept } = range;
    tally.compact(kept);
    const isCrowded = kept.length.get().gtU(passes.bytes >>> 1);
    when(isCrowded.and(tally.countIn(kept.get()).geU(FEWEST_KEPT)), () => {
      increment(range.halvings);
      dropRecords(tally, kept, (record) => isInRange(range, { values: tally.values(record) }).not());
    });
  }

  function offer(range: Range, contents: RecordContents): void {
    when(range.kept.length.get().gtU(passes.bytes), () => makeRoom(range));
    when(isInRange(range, contents), () => tally.add(range.kept, contents));
  }

  const { hasRow, hasCount, hasNulls } = tally.shape;
  return reducer<typeof fields & F>({
    name: consumer.name,
    fields: { ...fields, ...consumer.fields },
    keepsNulls: hasNulls ? [0] : [],
    ordered: hasRow,
    update: (state, { args, row }) => offer(state, { values: args, row, count: i64(1) }),
    combine: (state, other: Range) =>
      tally.forEach(other.kept.get(), (record) =>
        offer(state, {
          values: tally.values(record),
          row: hasRow ? tally.row(record).get() : undefined,
          count: hasCount ? tally.count(record).get() : undefined,
        }),
      ),
    endPass(state) {
      const range: Range = state;
      tally.compact(range.kept);
      tally.forEach(range.kept.get(), (record) => consumer.take(state, record));
      range.kept.length.set(0);
      increment(range.firstHash, width(range));
      return range.firstHash.get().lt(HASHES);
    },
  });
}
