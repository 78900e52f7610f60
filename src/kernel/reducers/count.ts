import { increment } from '../../wasm/index.ts';
import { SqlValue } from '../values/value.ts';
import { integerField } from './fields.ts';
import { type AggregateFunction, implementation, reducer } from './reducer.ts';

/** The engine counts the rows of every state, so this one needs no fields. */
const rows = reducer({ name: 'count', fields: {}, neutral: 0, update() {}, combine() {} });

export const count: AggregateFunction = ({ type }) =>
  implementation({
    reducer: rows,
    definedOverNoRows: true,
    finalize: (_, count) => new SqlValue(type, [count]),
  });

const trueRows = reducer({
  name: 'count_if',
  fields: { matches: integerField() },
  neutral: 0,
  update: ({ matches }, { args }) => increment(matches, args[0]!.boolean.toI64U()),
  combine: ({ matches }, other) => increment(matches, other.matches.get()),
});

export const countIf: AggregateFunction = ({ type }) =>
  implementation({
    reducer: trueRows,
    definedOverNoRows: true,
    finalize: ({ matches }) => new SqlValue(type, [matches.get()]),
  });
