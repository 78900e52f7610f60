import { BOOLEAN } from '../../core/types.ts';
import type { Aggregate } from '../../sql/plan.ts';
import { type I64, i32, when } from '../../wasm/index.ts';
import { SqlValue, zeroUnderNull } from '../values/value.ts';
import { precedes } from './call-order.ts';
import { integerField, type ValueCell, valueField } from './fields.ts';
import {
  type AggregateFunction,
  type Implementation,
  implementation,
  reducer,
  type State,
} from './reducer.ts';

/** Beyond any row, and far enough from overflow that an empty state can be rebased like any other. */
const FAR_ROW = 2n ** 62n;

/** The fields that keep an argument: the value, and then each rank of the call's ORDER BY. */
function fieldNames(position: number): [value: string, isNull: string] {
  return position === 0 ? ['value', 'isNull'] : [`rank${position}`, `rank${position}IsNull`];
}

function valueAt(
  end: 'first' | 'last',
  { args, order = [] }: Aggregate,
  keepsNulls: boolean,
): Implementation {
  const fields = {
    ...Object.fromEntries(
      args.flatMap(({ type }, position) => {
        const [value, isNull] = fieldNames(position);
        return [
          [value, valueField(type)],
          [isNull, valueField(BOOLEAN)],
        ];
      }),
    ),
    row: integerField({ isRowNumber: true, initial: end === 'first' ? FAR_ROW : -FAR_ROW }),
  };
  type Leader = State<typeof fields>;
  const cellsOf = (state: Leader, position: number): ValueCell[] =>
    fieldNames(position).map((name) => state[name as keyof Leader] as unknown as ValueCell);
  const kept = (state: Leader, position: number): SqlValue => {
    const [value, isNull] = cellsOf(state, position);
    return value!.get().withNull(isNull!.get().boolean);
  };

  const offer = (state: Leader, count: I64, values: readonly SqlValue[], row: I64): void => {
    const offered = { ranks: values.slice(1), row };
    const current = { ranks: order.map((_, term) => kept(state, term + 1)), row: state.row.get() };
    const wins = end === 'first' ? precedes(order, offered, current) : precedes(order, current, offered);
    when(order.length === 0 ? wins : wins.or(count.isZero()), () => {
      state.row.set(row);
      for (const [position, each] of values.entries()) {
        const [value, isNull] = cellsOf(state, position);
        value!.set(zeroUnderNull(each));
        isNull!.set(new SqlValue(BOOLEAN, [each.isNull ?? i32(0)]));
      }
    });
  };

  const directions = order.map(
    ({ descending, nullsFirst }) => `${descending ? 'desc' : 'asc'}${nullsFirst ? '_nulls_first' : ''}`,
  );
  return implementation({
    reducer: reducer({
      name: [keepsNulls ? end : 'any_value', ...directions].join('_'),
      fields,
      keepsNulls: [...args.keys()].slice(keepsNulls ? 0 : 1),
      ordered: true,
      update: (state, input) => offer(state, input.count, input.args, input.row),
      shortcut:
        end === 'first' && order.length === 0
          ? { expect: (state, { row }, decline) => decline(row.lt(state.row.get())) }
          : undefined,
      combine: (state, other, { own }) =>
        offer(
          state,
          own,
          args.map((_, position) => kept(other, position)),
          other.row.get(),
        ),
    }),
    // The last of the distinct values is the one that is the last to appear for the first time.
    ignoresRepeats: end === 'first',
    finalize: (state) => kept(state, 0),
  });
}

export const first: AggregateFunction = (aggregate) => valueAt('first', aggregate, true);
export const last: AggregateFunction = (aggregate) => valueAt('last', aggregate, true);
export const anyValue: AggregateFunction = (aggregate) => valueAt('first', aggregate, false);
