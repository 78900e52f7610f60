import {
  block,
  copyMemory,
  forRange,
  I32,
  type I64,
  i32,
  i64,
  increment,
  perModule,
  routine,
  variable,
  when,
} from '../../wasm/index.ts';
import { isEqual } from '../values/compare.ts';
import type { Bytes, SqlValue } from '../values/value.ts';
import { bufferField, integerField } from './fields.ts';
import { goldenIndex } from './hash.ts';
import type { RecordContents } from './records.ts';
import { type Reducer, reducer, type State } from './reducer.ts';
import { borrowCopy } from './scratch.ts';
import type { Tally } from './tally.ts';

/**
 * When a few values keep repeating, the first `indexed` records are laid out by a cheap hash, and a row that
 * finds its value in that one place appends nothing. Any other row is appended as usual, so this can only save
 * work: a reader needs to know nothing of it, and sees some more repeated records, with counts of zero.
 */
const fields = { values: bufferField(), indexed: integerField() };
type Seen = State<typeof fields>;

/** Records beyond this size are not worth looking up, since they would not stay in the cache. */
const MOST_INDEXED_BYTES = 32 * 1024;
const PLACES_PER_VALUE = 2;

/** Keeps each distinct value of the arguments, with as much about it as the records of `tally` hold. */
export function seenValues(name: string, tally: Tally): Reducer<typeof fields> {
  const { types, hasRow, hasNulls } = tally.shape;
  const canIndex = tally.isFixed && types.length === 1 && !hasNulls;
  return reducer({
    name,
    fields,
    keepsNulls: hasNulls ? [...types.keys()] : [],
    ordered: hasRow,
    keepsValues: true,
    update(state, { args, row }) {
      const contents = { values: args, row, count: i64(1) };
      if (canIndex) addThroughIndex(tally, state, contents);
      else tally.add(state.values, contents);
    },
    combine({ values, indexed }, other) {
      indexed.set(0);
      tally.addAll(values, other.values.get());
    },
    rebase: hasRow ? ({ values }, rows) => tally.rebase(values.get(), rows) : undefined,
    isSound: ({ values, indexed }, count) =>
      tally
        .isSound(values.get(), count)
        .and(indexed.get().leU(values.length.get().divU(tally.fixedBytes).toI64U())),
  });
}

/** One record for each value. */
export function distinctRecords(tally: Tally, { values, indexed }: Seen): Bytes {
  indexed.set(0);
  tally.compact(values);
  return values.get();
}

function addThroughIndex(tally: Tally, state: Seen, contents: RecordContents): void {
  const { values, indexed } = state;
  block((done) => {
    const places = indexed.get();
    when(places.ne(0), () => {
      const known = placeOf(tally, contents.values[0]!, values.get().address, places);
      when(isEqual(tally.values(known)[0]!, contents.values[0]!), () => {
        tally.absorb(known, contents);
        done();
      });
    });
    const before = values.length.get();
    tally.add(values, contents, () => {
      const after = values.length.get();
      indexed.set(0);
      when(after.leU(before.shrU(1)).and(after.leU(MOST_INDEXED_BYTES)), () => buildIndex(tally, state));
    });
  });
}

function placeOf(tally: Tally, value: SqlValue, index: I32, places: I64): I32 {
  return index.add(goldenIndex(value, places).mul(tally.fixedBytes));
}

function buildIndex(tally: Tally, { values, indexed }: Seen): void {
  const layOut = perModule(tally.shape, () =>
    routine('indexValues', [I32, I32], [I32], (address, length) => layOutByHash(tally, { address, length })),
  );
  const length = values.length.get();
  values.reserve(length.mul(PLACES_PER_VALUE + 1));
  values.length.set(layOut(values.get().address, length));
  indexed.set(length.divU(tally.fixedBytes).mul(PLACES_PER_VALUE).toI64U());
}

/** Returns the new length. A record whose place is taken goes behind the index. */
function layOutByHash(tally: Tally, records: Bytes): I32 {
  const { address } = records;
  const size = i32(tally.fixedBytes);
  const places = tally.countIn(records).mul(PLACES_PER_VALUE).toI64U();
  const end = variable(address.add(records.length.mul(PLACES_PER_VALUE)));
  return borrowCopy(records, (copy) => {
    // A free place holds a double of the first record, which counts for nothing.
    const filler = copy.address;
    forRange(address, end.get(), size, (place) => {
      tally.copy(place, filler, size);
      if (tally.shape.hasCount) tally.count(place).set(0);
    });
    const fillerValue = tally.values(filler)[0]!;
    const fillerPlace = placeOf(tally, fillerValue, address, places);
    tally.forEach(copy, (record) => {
      const place = placeOf(tally, tally.values(record)[0]!, address, places);
      const isFree = place.ne(fillerPlace).and(isEqual(tally.values(place)[0]!, fillerValue));
      const fits = isFree.or(record.eq(filler));
      copyMemory(fits.select(place, end.get()), record, size);
      increment(end, fits.select(i32(0), size));
    });
    return end.get().sub(address);
  });
}
