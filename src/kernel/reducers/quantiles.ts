import type { DataType } from '../../core/types.ts';
import { type F64, type I32, type I64, when } from '../../wasm/index.ts';
import { constantFloat } from '../runtime/constants.ts';
import { holdsBytes, SqlValue, SqlVariable } from '../values/value.ts';
import { bufferField } from './fields.ts';
import { asFloat, floatValue } from './numbers.ts';
import { ranksOf } from './ranks.ts';
import { RecordLayout } from './records.ts';
import { type AggregateFunction, type Implementation, implementation, reducer } from './reducer.ts';
import { Slots } from './selection.ts';

/** A group's values as if they were sorted. */
interface Sorted {
  readonly count: I32;
  at(index: I32): SqlValue;
  /** The value at `index + 1`, straight after `at(index)`. */
  after(index: I32): SqlValue;
}

/** Keeps every value, as records of one rank each, in no order. */
function orderStatistic(type: DataType, finalize: (sorted: Sorted) => SqlValue): Implementation {
  const ranks = ranksOf(type);
  const layout = new RecordLayout({ types: [ranks.type] });
  const slots = new Slots(ranks.type);
  return implementation({
    reducer: reducer({
      name: 'quantile',
      fields: { values: bufferField() },
      update: ({ values }, { args }) => layout.append(values, { values: [ranks.of(args[0]!)] }),
      combine: ({ values }, other) => values.append(other.values.get()),
      isSound: ({ values }, count) => layout.isSound(values.get(), count),
    }),
    finalize: ({ values }) =>
      layout.asSlots(values.get(), ([start, end]) => {
        const position = (index: I32): I32 => start.add(index.mul(slots.bytes));
        return finalize({
          count: end.sub(start).divU(slots.bytes),
          at(index) {
            slots.select([start, end], position(index));
            return ranks.valueAt(slots.at(position(index)));
          },
          after: (index) => ranks.valueAt(slots.least([position(index.add(1)), end])),
        });
      }),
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
  return orderStatistic(type, ({ count, at }) => {
    const within = valuesWithin(Math.abs(fraction), count.toF64()).toI32();
    return at(fraction < 0 ? count.sub(within) : within.sub(1));
  });
}

function continuous(input: DataType, type: DataType, fraction: number): Implementation {
  return orderStatistic(input, ({ count, at, after }) => {
    const position = count
      .sub(1)
      .toF64()
      .mul(constantFloat(fraction < 0 ? 1 + fraction : fraction));
    const index = position.toI64().toI32();
    const weight = position.sub(position.floor());
    const low = at(index);
    const result = new SqlVariable(type.kind === 'float' ? floatValue(asFloat(low)) : low);
    when(weight.gt(0), () => {
      const high = after(index);
      result.set(
        type.kind === 'float'
          ? floatValue(floatBetween(asFloat(low), asFloat(high), weight))
          : new SqlValue(type, [tickBetween(low.integer, high.integer, weight)]),
      );
    });
    return result.get();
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
