import type { DataType } from '../../core/types.ts';
import { type F64, type I64, when } from '../../wasm/index.ts';
import { constantFloat } from '../runtime/constants.ts';
import { holdsBytes, SqlValue, SqlVariable } from '../values/value.ts';
import { bufferField } from './fields.ts';
import { asFloat, floatValue } from './numbers.ts';
import { RankSearch } from './passes/by-rank.ts';
import { ranksOf } from './ranks.ts';
import { RecordLayout } from './records.ts';
import { type AggregateFunction, type Implementation, implementation, reducer } from './reducer.ts';
import { Slots } from './selection.ts';

/** What a function wants of a group's values, as if they were sorted. */
interface Statistic {
  /** Equal for statistics with equal indexes. */
  readonly name: string;
  indexIn(count: I64): I64;
  /** `next` gives the value behind the one at the index. */
  finalize(count: I64, value: SqlValue, next: () => SqlValue): SqlValue;
}

/** Keeps every value, as records of one rank each, in no order. */
function orderStatistic(type: DataType, { name, indexIn, finalize }: Statistic): Implementation {
  const ranks = ranksOf(type);
  const layout = new RecordLayout({ types: [ranks.type] });
  const slots = new Slots(ranks.type);
  return implementation({
    reducer: reducer({
      name: 'quantile',
      fields: { values: bufferField() },
      keepsValues: true,
      update: ({ values }, { args }) => layout.append(values, { values: [ranks.of(args[0]!)] }),
      combine: ({ values }, other) => values.append(other.values.get()),
      isSound: ({ values }, count) => layout.isSound(values.get(), count),
    }),
    finalize: ({ values }) =>
      layout.asSlots(values.get(), ([start, end]) => {
        const count = end.sub(start).divU(slots.bytes).toI64U();
        const position = start.add(indexIn(count).toI32().mul(slots.bytes));
        slots.select([start, end], position);
        const next = (): SqlValue => ranks.valueAt(slots.least([position.add(slots.bytes), end]));
        return finalize(count, ranks.valueAt(slots.at(position)), next);
      }),
    inPasses(passes) {
      const search = new RankSearch(passes, name, ranks, indexIn);
      return implementation({
        reducer: search.reducer,
        finalize(state) {
          const count = state.total.get();
          const at = (step: number): SqlValue => ranks.valueAt(search.at(state, indexIn(count).add(step)));
          return finalize(count, at(0), () => at(1));
        },
      });
    },
  });
}

/** 0.55 * 100 comes out a little above 55, and must not count as more. */
const BELOW_ROUNDING = 1 - 2 ** -50;

/** How many of `count` values it takes to make up `fraction` of them: at least one. */
export function valuesWithin(fraction: number, count: F64): I64 {
  return count
    .mul(constantFloat(fraction * BELOW_ROUNDING))
    .ceil()
    .toI64()
    .max(1);
}

function discrete(type: DataType, fraction: number): Implementation {
  return orderStatistic(type, {
    name: `discrete ${fraction}`,
    indexIn(count) {
      const within = valuesWithin(Math.abs(fraction), count.toF64());
      return fraction < 0 ? count.sub(within) : within.sub(1);
    },
    finalize: (_, value) => value,
  });
}

function continuous(input: DataType, type: DataType, fraction: number): Implementation {
  const positionIn = (count: I64): F64 =>
    count
      .sub(1)
      .toF64()
      .mul(constantFloat(fraction < 0 ? 1 + fraction : fraction));
  return orderStatistic(input, {
    name: `continuous ${fraction}`,
    indexIn: (count) => positionIn(count).toI64(),
    finalize(count, low, next) {
      const position = positionIn(count);
      const weight = position.sub(position.floor());
      const result = new SqlVariable(type.kind === 'float' ? floatValue(asFloat(low)) : low);
      when(weight.gt(0), () => {
        const high = next();
        result.set(
          type.kind === 'float'
            ? floatValue(floatBetween(asFloat(low), asFloat(high), weight))
            : new SqlValue(type, [tickBetween(low.integer, high.integer, weight)]),
        );
      });
      return result.get();
    },
  });
}

function floatBetween(low: F64, high: F64, weight: F64): F64 {
  // A weighted mean, since the distance can overflow and is NaN from an infinity.
  return low.eq(high).select(low, low.mul(weight.neg().add(1)).add(high.mul(weight)));
}

/** The nearest tick, with a half going away from zero. Only the distance passes through a float. */
function tickBetween(low: I64, high: I64, weight: F64): I64 {
  const offset = high.sub(low).toF64U().mul(weight);
  const below = low.add(offset.toI64U());
  const rest = offset.sub(offset.floor());
  return below.add(below.lt(0).select(rest.gt(0.5), rest.ge(0.5)).toI64U());
}

export const quantileDisc: AggregateFunction = ({ type, parameters }) =>
  discrete(type, parameters[0] as number);

export const quantileCont: AggregateFunction = ({ type, args, parameters }) =>
  continuous(args[0]!.type, type, parameters[0] as number);

export const median: AggregateFunction = ({ type, args }) =>
  holdsBytes(type) || type.kind === 'boolean' ? discrete(type, 0.5) : continuous(args[0]!.type, type, 0.5);
