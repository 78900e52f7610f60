import { SqlValue } from '../values/value.ts';
import { type AggregateFunction, implementation, reducer } from './reducer.ts';

/** The engine counts the rows of every state, so this one needs no fields. */
const rows = reducer({ name: 'count', fields: {}, update() {}, combine() {} });

export const count: AggregateFunction = ({ type }) =>
  implementation({
    reducer: rows,
    definedOverNoRows: true,
    finalize: (_, count) => new SqlValue(type, [count]),
  });
