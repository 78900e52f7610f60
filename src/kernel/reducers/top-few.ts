import type { DataType } from '../../core/types.ts';
import { type Cell, type I64, when } from '../../wasm/index.ts';
import { floatOfRank, floatRank } from '../values/floats.ts';
import { partsOf, SqlValue } from '../values/value.ts';
import type { Extreme } from './extremes.ts';
import { integerField } from './fields.ts';
import { buildList } from './lists.ts';
import { isUint64 } from './numbers.ts';
import { type Implementation, implementation, reducer } from './reducer.ts';

const MOST_PLACES = 4;
const SIGN = -(2n ** 63n);

export function fitsPlaces(type: DataType, n: number): boolean {
  const [part, ...others] = partsOf(type);
  return n <= MOST_PLACES && others.length === 0 && part !== undefined && part.type !== 'i32';
}

/** `max(x, n)` and `min(x, n)` of a few numbers or times, which get a field each, the most extreme first. */
export function topFew(extreme: Extreme, type: DataType, n: number): Implementation {
  const field = integerField({ initial: extreme === 'max' ? SIGN : ~SIGN });
  const fields = Object.fromEntries(Array.from({ length: n }, (_, i) => [`rank${i}`, field]));

  /** At each place the better rank stays and the other moves on. */
  const offer = (state: Record<string, Cell<I64>>, rank: I64): void => {
    let moving = rank;
    for (const place of Object.values(state)) {
      const held = place.get();
      const better = moving[extreme](held);
      place.set(better);
      moving = moving.xor(held).xor(better);
    }
  };

  return implementation({
    reducer: reducer({
      name: `${extreme}_${n}`,
      fields,
      update: (state, { args }) => offer(state, rankOf(args[0]!)),
      // A place that was never filled holds the worst rank, which changes nothing.
      combine: (state, other) => {
        for (const place of Object.values(other)) offer(state, place.get());
      },
    }),
    finalize: (state, count) =>
      buildList(type, count.min(n).toI32(), (push) => {
        for (const [i, place] of Object.values(state).entries()) {
          when(count.gt(i), () => push(valueAt(type, place.get())));
        }
      }),
  });
}

function rankOf(value: SqlValue): I64 {
  if (value.type.kind === 'float') return floatRank(value.float);
  return isUint64(value.type) ? value.integer.xor(SIGN) : value.integer;
}

function valueAt(type: DataType, rank: I64): SqlValue {
  if (type.kind === 'float') return new SqlValue(type, [floatOfRank(rank)]);
  return new SqlValue(type, [isUint64(type) ? rank.xor(SIGN) : rank]);
}
