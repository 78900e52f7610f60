import type { DataType } from '../../core/types.ts';
import { i64, increment, variable } from '../../wasm/index.ts';
import { initialCells } from './fields.ts';
import { type Implementation, implementation } from './reducer.ts';
import { distinctRecords, seenValues } from './seen-values.ts';
import { Tally } from './tally.ts';

/** Keeps the distinct arguments, and only at the end passes them to `inner`, each at its first row. */
export function distinct(inner: Implementation, types: readonly DataType[]): Implementation {
  const { fields, keepsNulls = [], ordered = false } = inner.reducer;
  const hasNulls = keepsNulls.length > 0;
  const tally = new Tally({ types, hasRow: ordered, hasNulls });
  return implementation({
    reducer: seenValues(`distinct${ordered ? '_rows' : ''}${hasNulls ? '_nulls' : ''}`, tally),
    definedOverNoRows: inner.definedOverNoRows,
    finalize(seen) {
      const state = Object.fromEntries(
        Object.entries(fields).map(([name, field]) => [name, field.access(initialCells(field))]),
      );
      const count = variable(i64(0));
      tally.forEach(distinctRecords(tally, seen), (record) => {
        const row = ordered ? tally.row(record).get() : count.get();
        inner.reducer.update(state, { args: tally.values(record), row, count: count.get() });
        increment(count);
      });
      return inner.finalize(state, count.get());
    },
  });
}
