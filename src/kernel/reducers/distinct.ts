import type { DataType } from '../../core/types.ts';
import { i64, increment, variable } from '../../wasm/index.ts';
import { bufferField, initialCells } from './fields.ts';
import { type Implementation, implementation, reducer } from './reducer.ts';
import { Tally } from './tally.ts';

/** Keeps the distinct arguments, and only at the end passes them to `inner`, each at its first row. */
export function distinct(inner: Implementation, types: readonly DataType[]): Implementation {
  const { fields, keepsNulls = [], ordered = false } = inner.reducer;
  const tally = new Tally({ types, hasRow: ordered, hasNulls: keepsNulls.length > 0 });
  return implementation({
    reducer: reducer({
      name: `distinct${ordered ? '_rows' : ''}${tally.shape.hasNulls ? '_nulls' : ''}`,
      fields: { values: bufferField() },
      keepsNulls,
      ordered,
      update: ({ values }, { args, row }) => tally.add(values, { values: args, row }),
      combine: ({ values }, other) => tally.addAll(values, other.values.get()),
      rebase: ordered ? ({ values }, rows) => tally.rebase(values.get(), rows) : undefined,
      isSound: ({ values }, count) => tally.isSound(values.get(), count),
    }),
    definedOverNoRows: inner.definedOverNoRows,
    finalize({ values }) {
      const state = Object.fromEntries(
        Object.entries(fields).map(([name, field]) => [name, field.access(initialCells(field))]),
      );
      const count = variable(i64(0));
      tally.compact(values);
      tally.forEach(values.get(), (record) => {
        const row = ordered ? tally.row(record).get() : count.get();
        inner.reducer.update(state, { args: tally.values(record), row, count: count.get() });
        increment(count);
      });
      return inner.finalize(state, count.get());
    },
  });
}
