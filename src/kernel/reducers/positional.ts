import { BOOLEAN, type DataType } from '../../core/types.ts';
import { type I64, i32, when } from '../../wasm/index.ts';
import { SqlValue, zeroUnderNull } from '../values/value.ts';
import { integerField, valueField } from './fields.ts';
import {
  type AggregateFunction,
  type Implementation,
  implementation,
  reducer,
  type State,
} from './reducer.ts';

/** Beyond any row, and far enough from overflow that an empty state can be rebased like any other. */
const FAR_ROW = 2n ** 62n;

function valueAt(end: 'first' | 'last', type: DataType, keepsNulls: boolean): Implementation {
  const fields = {
    value: valueField(type),
    row: integerField({ isRowNumber: true, initial: end === 'first' ? FAR_ROW : -FAR_ROW }),
    isNull: valueField(BOOLEAN),
  };
  const kept = ({ value, isNull }: State<typeof fields>): SqlValue =>
    value.get().withNull(isNull.get().boolean);
  const offer = (state: State<typeof fields>, value: SqlValue, row: I64): void =>
    when(end === 'first' ? row.lt(state.row.get()) : row.gt(state.row.get()), () => {
      state.row.set(row);
      state.value.set(zeroUnderNull(value));
      state.isNull.set(new SqlValue(BOOLEAN, [value.isNull ?? i32(0)]));
    });
  return implementation({
    reducer: reducer({
      name: keepsNulls ? end : 'any_value',
      fields,
      keepsNulls: keepsNulls ? [0] : [],
      ordered: true,
      update: (state, { args, row }) => offer(state, args[0]!, row),
      combine: (state, other) => offer(state, kept(other), other.row.get()),
    }),
    // The last of the distinct values is the one that is the last to appear for the first time.
    ignoresRepeats: end === 'first',
    finalize: kept,
  });
}

export const first: AggregateFunction = ({ type }) => valueAt('first', type, true);
export const last: AggregateFunction = ({ type }) => valueAt('last', type, true);
export const anyValue: AggregateFunction = ({ type }) => valueAt('first', type, false);
