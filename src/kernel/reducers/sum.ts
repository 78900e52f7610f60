import { type DataType, typeName } from '../../core/types.ts';
import { type I32, type I64, increment } from '../../wasm/index.ts';
import { failIf } from '../runtime/host.ts';
import { Int128 } from '../values/int128.ts';
import { SqlValue } from '../values/value.ts';
import { approximateTotal, exactSum, exactTotal } from './exact-sum.ts';
import { floatField } from './fields.ts';
import { asFloat, floatValue, isUint64 } from './numbers.ts';
import { type AggregateFunction, implementation, reducer } from './reducer.ts';

const floatSum = reducer({
  name: 'sum',
  fields: { total: floatField() },
  neutral: 0,
  update: ({ total }, { args }) => increment(total, args[0]!.float),
  combine: ({ total }, other) => increment(total, other.total.get()),
});

export const sum: AggregateFunction = ({ type, args }) => {
  if (type.kind === 'float') {
    return implementation({ reducer: floatSum, finalize: ({ total }) => floatValue(total.get()) });
  }
  return implementation({
    reducer: exactSum(args[0]!.type),
    finalize(state) {
      const { total, fits } = exactTotal(state);
      const detail = `A sum does not fit ${typeName(type)}. ${remedyFor(type)}`;
      failIf(fits.and(isInRange(total, type)).not(), 'overflow', detail);
      return new SqlValue(type, total.words);
    },
  });
};

function isInRange(total: Int128, type: DataType): I32 {
  if (type.kind === 'decimal') return total.isWithin(10n ** BigInt(type.precision));
  return isUint64(type) ? total.high.isZero() : total.fitsWord();
}

function remedyFor(type: DataType): string {
  if (type.kind === 'duration') return 'Send the durations in a coarser unit.';
  return `Cast its argument to ${type.kind === 'integer' ? 'decimal(38,0)' : 'double'}.`;
}

export const avg: AggregateFunction = ({ type, args }) => {
  const input = args[0]!.type;
  if (input.kind === 'float') {
    return implementation({
      reducer: floatSum,
      finalize: ({ total }, count) => floatValue(total.get().div(count.toF64())),
    });
  }
  const unit = input.kind === 'decimal' ? Number(`1e${input.scale}`) : 1;
  return implementation({
    reducer: exactSum(input),
    finalize: (state, count) =>
      type.kind === 'float'
        ? floatValue(approximateTotal(state).div(count.toF64().mul(unit)))
        : new SqlValue(type, [meanTick(exactTotal(state).total, count)]),
  });
};

/** Rounds as DuckDB does: towards zero, except that a positive mean past the half goes up. */
function meanTick(total: Int128, count: I64): I64 {
  const [quotient, remainder] = total.divide(Int128.unsigned(count));
  return quotient.low.add(remainder.low.gt(count.shrU(1)).toI64U());
}

const floatProduct = reducer({
  name: 'product',
  fields: { total: floatField(1) },
  update: ({ total }, { args }) => total.set(total.get().mul(asFloat(args[0]!))),
  combine: ({ total }, other) => total.set(total.get().mul(other.total.get())),
});

export const product: AggregateFunction = () =>
  implementation({ reducer: floatProduct, finalize: ({ total }) => floatValue(total.get()) });
