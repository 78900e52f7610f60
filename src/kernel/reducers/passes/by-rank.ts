import { INT64 } from '../../../core/types.ts';
import { block, type I32, type I64, increment, when } from '../../../wasm/index.ts';
import { isEqual, isLess } from '../../values/compare.ts';
import { SqlValue, SqlVariable } from '../../values/value.ts';
import { bufferField, integerField, valueField } from '../fields.ts';
import { hashValue } from '../hash.ts';
import type { Ranks } from '../ranks.ts';
import { RecordLayout } from '../records.ts';
import { type Reducer, reducer, type State } from '../reducer.ts';
import { Slots } from '../selection.ts';
import { dropRecords, FEWEST_KEPT, type Passes, seedOf } from './passes.ts';

/** What a pass finds. Values that equal a bound are only counted, so repeats cannot fill the memory. */
const counts = {
  total: integerField(),
  below: integerField(),
  atLow: integerField(),
  between: integerField(),
  atHigh: integerField(),
  /** One in 2^halvings of the values between the bounds is kept. */
  halvings: integerField(),
};

const flags = { hasLow: integerField(), hasHigh: integerField(), isFound: integerField() };

type Fields = typeof counts &
  typeof flags & {
    kept: ReturnType<typeof bufferField>;
    tosses: ReturnType<typeof integerField>;
  } & Record<'low' | 'high', ReturnType<typeof valueField>>;
type Search = State<Fields>;

/**
 * Finds the values at one index of the sorted order and the next. A pass samples the values between two bounds,
 * and the sample gives closer bounds, until all between them fit. That mostly takes two passes.
 */
export class RankSearch {
  readonly reducer: Reducer<Fields>;
  private readonly passes: Passes;
  private readonly layout: RecordLayout;
  private readonly slots: Slots;
  private readonly indexIn: (count: I64) => I64;

  constructor(passes: Passes, name: string, ranks: Ranks, indexIn: (count: I64) => I64) {
    const bound = valueField(ranks.type);
    this.passes = passes;
    this.layout = new RecordLayout({ types: [ranks.type] });
    this.slots = new Slots(ranks.type);
    this.indexIn = indexIn;
    this.reducer = reducer<Fields>({
      name,
      fields: { kept: bufferField(), tosses: integerField(), low: bound, high: bound, ...counts, ...flags },
      update: (search, { args }) => this.offer(search, ranks.of(args[0]!)),
      combine: (search, other) =>
        this.layout.forEach(other.kept.get(), (record) => this.offer(search, this.layout.values(record)[0]!)),
      endPass: (search) => this.endPass(search),
    });
  }

  /** After the last pass, for the index that was sought or the next. */
  at(search: Search, index: I64): SqlValue {
    const place = placeBetween(search, index);
    const value = new SqlVariable(SqlValue.zero(this.slots.type));
    when(place.lt(0), () => value.set(search.low.get()));
    when(place.ge(search.between.get()), () => value.set(search.high.get()));
    when(place.ltU(search.between.get()), () => value.set(this.select(search, place)));
    return value.get();
  }

  private offer(search: Search, value: SqlValue): void {
    const { kept, between, halvings } = search;
    block((done) => {
      const countIf = (condition: I32, count: Search['below']): void =>
        when(condition, () => {
          increment(count);
          done();
        });
      done(search.isFound.get().ne(0));
      increment(search.total);
      when(search.hasLow.get().ne(0), () => {
        countIf(isLess(value, search.low.get()), search.below);
        countIf(isEqual(value, search.low.get()), search.atLow);
      });
      when(search.hasHigh.get().ne(0), () => {
        done(isLess(search.high.get(), value));
        countIf(isEqual(value, search.high.get()), search.atHigh);
      });
      increment(between);
      done(this.toss(search).leadingZeros().lt(halvings.get()));
      this.layout.append(kept, { values: [value] });
      done(kept.length.get().leU(this.passes.bytes).or(between.get().shrU(halvings.get()).lt(FEWEST_KEPT)));
      increment(halvings);
      dropRecords(this.layout, kept, () => this.toss(search).lt(0));
    });
  }

  private endPass(search: Search): I32 {
    const index = this.indexIn(search.total.get());
    const next = index.add(1).min(search.total.get().sub(1));
    const isWithin = index
      .ge(search.below.get())
      .and(placeBetween(search, next).lt(search.between.get().add(search.atHigh.get())));
    const isFound = search.total.get().isZero().or(isWithin.and(search.halvings.get().isZero()));
    search.isFound.set(isFound.toI64U());
    when(isFound.not(), () => {
      when(
        isWithin,
        () => this.closeIn(search, index),
        // An unlucky sample gave bounds that miss.
        () => {
          search.hasLow.set(0);
          search.hasHigh.set(0);
        },
      );
      search.kept.length.set(0);
      for (const count of Object.keys(counts)) search[count as keyof typeof counts].set(0);
    });
    return isFound.not();
  }

  /** Moves the bounds to at least four standard deviations from where the sample should have the index. */
  private closeIn(search: Search, index: I64): void {
    const sampled = this.layout.countIn(search.kept.get()).toI64U();
    const share = placeBetween(search, index).toF64().div(search.between.get().toF64());
    const expected = share.mul(sampled.toF64()).toI64().min(sampled.sub(1)).max(0);
    const margin = sampled.toF64().sqrt().toI64().add(1).mul(2);
    for (const [place, bound, flag] of [
      [expected.sub(margin), search.low, search.hasLow],
      [expected.add(margin), search.high, search.hasHigh],
    ] as const) {
      when(place.ltU(sampled), () => {
        bound.set(this.select(search, place));
        flag.set(1);
      });
    }
  }

  private select({ kept }: Search, place: I64): SqlValue {
    return this.layout.asSlots(kept.get(), (range) => {
      const address = range[0].add(place.toI32().mul(this.slots.bytes));
      this.slots.select(range, address);
      return this.slots.at(address);
    });
  }

  /** 64 random bits. */
  private toss({ tosses }: Search): I64 {
    increment(tosses);
    return hashValue(seedOf(this.passes), new SqlValue(INT64, [tosses.get()]));
  }
}

/** An index, counted from the first value above the low bound. */
function placeBetween({ below, atLow }: Search, index: I64): I64 {
  return index.sub(below.get()).sub(atLow.get());
}
