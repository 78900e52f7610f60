import type { DataType } from '../../core/types.ts';
import { type Cell, type I32, type I64, i64, increment, variable } from '../../wasm/index.ts';
import { initialCells, integerField } from './fields.ts';
import { distinctByHash } from './passes/by-hash.ts';
import { type Fields, type Implementation, implementation, type State } from './reducer.ts';
import { distinctRecords, seenValues } from './seen-values.ts';
import { Tally } from './tally.ts';

/** Keeps the distinct arguments, and only at the end passes them to `inner`, each at its first row. */
export function distinct(inner: Implementation, types: readonly DataType[]): Implementation {
  const { fields, keepsNulls = [], ordered = false } = inner.reducer;
  // Any further argument that may be null is an ORDER BY term, and so the first one again.
  const hasNulls = keepsNulls.includes(0);
  const tally = new Tally({ types, hasRow: ordered, hasNulls });
  const name = `distinct${ordered ? '_rows' : ''}${hasNulls ? '_nulls' : ''}`;
  const { definedOverNoRows } = inner;

  const innerOf = (state: State<Fields>): State<Fields> =>
    Object.fromEntries(Object.keys(fields).map((field) => [field, state[field]]));

  function take(state: State<Fields>, count: Cell<I64>, record: I32): void {
    const row = ordered ? tally.row(record).get() : count.get();
    inner.reducer.update(state, { args: tally.values(record), row, count: count.get() });
    increment(count);
  }

  return implementation({
    reducer: seenValues(name, tally),
    definedOverNoRows,
    finalize(seen) {
      const state = Object.fromEntries(
        Object.entries(fields).map(([name, field]) => [name, field.access(initialCells(field))]),
      );
      const count = variable(i64(0));
      tally.forEach(distinctRecords(tally, seen), (record) => take(state, count, record));
      return inner.finalize(state, count.get());
    },
    inPasses: (passes) =>
      implementation({
        reducer: distinctByHash(passes, tally, {
          name: `${name} ${inner.reducer.name}`,
          fields: { ...fields, taken: integerField() },
          take: (state, record) => take(innerOf(state), state.taken, record),
        }),
        definedOverNoRows,
        finalize: (state) => inner.finalize(innerOf(state), state.taken.get()),
      }),
  });
}
