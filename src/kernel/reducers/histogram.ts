import { INT64 } from '../../core/types.ts';
import {
  block,
  forRange,
  I32,
  I64,
  i32,
  i64,
  increment,
  int64,
  routine,
  variable,
  when,
} from '../../wasm/index.ts';
import { type Bytes, SqlValue, SqlVariable } from '../values/value.ts';
import { keepBetter } from './extremes.ts';
import { bufferField, integerField, valueField } from './fields.ts';
import { valuesWithin } from './quantiles.ts';
import { type AggregateFunction, implementation, reducer, type State } from './reducer.ts';
import { type Scale, scaleOf } from './scales.ts';
import { Slots } from './selection.ts';
import { Tally } from './tally.ts';

/*
 * `approx_quantile` counts values in buckets: the keys of a `Scale`, less their low `shift` bits. The shift is
 * the least that leaves at most `MOST_BUCKETS` in use, so few values are kept exactly, an outlier costs one
 * bucket, and, unlike a t-digest's, the result does not depend on the order of rows or merges.
 */
const MOST_BUCKETS = 2048;

/** Records of a count and a key. A bucket may have several, and their keys may keep some low bits. */
const buckets = new Tally({ types: [INT64], hasCount: true });
const BUCKET_BYTES = buckets.fixedBytes;
/** Read as one wide number, a record sorts by its key. */
const wideNumbers = new Slots({ kind: 'decimal', bits: 128, precision: 38, scale: 0 });

function keyAt(bucket: I32): I64 {
  return int64.load(bucket, buckets.keyOffset);
}

function withoutLowBits(key: I64, shift: I64): I64 {
  return key.shr(shift).shl(shift);
}

function leastShiftThatFits(start: I32, end: I32): I64 {
  const shift = variable(i64(0));
  when(end.sub(start).gtU(MOST_BUCKETS * BUCKET_BYTES), () =>
    forRange(0, 6, 1, (round) => {
      const step = i64(32).shrU(round.toI64U());
      const tried = shift.get().add(step).sub(1);
      const used = variable(i32(1));
      forRange(start.add(BUCKET_BYTES), end, BUCKET_BYTES, (bucket) =>
        increment(
          used,
          keyAt(bucket)
            .xor(keyAt(bucket.sub(BUCKET_BYTES)))
            .shrU(tried)
            .ne(0),
        ),
      );
      when(used.get().gtU(MOST_BUCKETS), () => increment(shift, step));
    }),
  );
  return shift.get();
}

/** Leaves one record for each bucket, in order. Returns their length and the new shift. */
const coarsen = routine('coarsenBuckets', [I32, I32, I64], [I32, I64], (start, length, oldShift) => {
  const end = start.add(length);
  wideNumbers.sort([start, end]);
  const shift = leastShiftThatFits(start, end).max(oldShift);
  const last = variable(start);
  const [lastKey, count] = [variable(withoutLowBits(keyAt(start), shift)), variable(i64(0))];
  forRange(start, end, BUCKET_BYTES, (bucket) => {
    const key = withoutLowBits(keyAt(bucket), shift);
    const isNew = key.ne(lastKey.get());
    count.set(isNew.select(i64(0), count.get()).add(buckets.count(bucket).get()));
    increment(last, isNew.mul(BUCKET_BYTES));
    buckets.count(last.get()).set(count.get());
    int64.store(last.get(), key, buckets.keyOffset);
    lastKey.set(key);
  });
  return [last.get().add(BUCKET_BYTES).sub(start), shift] as [I32, I64];
});

/** The key of the `position`th value, from 1, if each bucket's values were spread evenly over it. */
function keyOfPosition(sorted: Bytes, shift: I64, position: I64, scale: Scale): I64 {
  const [found, remaining] = [variable(sorted.address), variable(position)];
  block((done) =>
    buckets.forEach(sorted, (bucket) => {
      found.set(bucket);
      done(remaining.get().le(buckets.count(bucket).get()));
      remaining.set(remaining.get().sub(buckets.count(bucket).get()));
    }),
  );
  const share = remaining.get().toF64().sub(0.5).div(buckets.count(found.get()).get().toF64());
  const key = keyAt(found.get());
  return scale.standsAlone(key).select(key, key.add(share.mul(i64(1).shl(shift).toF64U()).toI64()));
}

export const approxQuantile: AggregateFunction = ({ type, parameters }) => {
  const scale = scaleOf(type);
  const fields = {
    buckets: bufferField(MOST_BUCKETS * BUCKET_BYTES),
    shift: integerField(),
    min: valueField(type),
    max: valueField(type),
  };

  const settle = (state: State<typeof fields>): void => {
    const { address, length } = state.buckets.get();
    const [settled, shift] = coarsen(address, length, state.shift.get());
    state.buckets.length.set(settled);
    state.shift.set(shift);
  };

  const add = (state: State<typeof fields>, key: I64, count: I64): void => {
    const bucket = new SqlValue(INT64, [withoutLowBits(key, state.shift.get())]);
    buckets.add(state.buckets, { values: [bucket], count }, () =>
      when(state.buckets.length.get().gtU(MOST_BUCKETS * BUCKET_BYTES), () => settle(state)),
    );
  };

  return implementation({
    reducer: reducer({
      name: 'approx_quantile',
      fields,
      update(state, { args, count }) {
        for (const end of ['min', 'max'] as const) keepBetter(end, state[end], count, args[0]!);
        add(state, scale.keyOf(args[0]!), i64(1));
      },
      combine(state, other, { own }) {
        for (const end of ['min', 'max'] as const) keepBetter(end, state[end], own, other[end].get());
        state.shift.set(state.shift.get().max(other.shift.get()));
        buckets.forEach(other.buckets.get(), (bucket) =>
          add(state, keyAt(bucket), buckets.count(bucket).get()),
        );
      },
      isSound: (state, count) => buckets.isSound(state.buckets.get(), count).and(state.shift.get().ltU(64)),
    }),
    finalize(state, count) {
      settle(state);
      const position = valuesWithin(parameters[0] as number, count.toF64());
      const key = keyOfPosition(state.buckets.get(), state.shift.get(), position, scale);
      const [min, max] = [state.min.get(), state.max.get()];
      const result = new SqlVariable(scale.valueAt(key));
      when(key.le(scale.keyOf(min)), () => result.set(min));
      when(key.ge(scale.keyOf(max)).or(position.eq(count)), () => result.set(max));
      when(position.eq(1), () => result.set(min));
      return result.get();
    },
  });
};
