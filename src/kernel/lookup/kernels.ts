import { BOOLEAN } from '../../core/types.ts';
import type { Expression } from '../../sql/plan.ts';
import { block, type I32, i32, variable } from '../../wasm/index.ts';
import type { Blueprint, Kernel } from '../blueprint.ts';
import type { StateCells } from '../groups/state.ts';
import type { Feed } from '../loop.ts';
import { exportOutput, finalized } from '../output/rows.ts';
import { allocateScratch } from '../runtime/region.ts';
import { inputRows } from '../scan/rows.ts';
import { copyWords } from '../values/bytes.ts';
import { holdsBytes, SqlValue } from '../values/value.ts';

/** One output row for each input row: its group's, or nulls beside the keys. Then whether it was found. */
export const lookUpRows: Kernel = (blueprint) => {
  const { plan } = blueprint.spec;
  const answers: Feed<SqlValue[]> = (position, visit) =>
    inputRows(blueprint)(position, (input) =>
      block((answered) => {
        const keys = input.keys();
        const key = blueprint.keys.pack(keys);
        const answer = (values: SqlValue[], found: number): void =>
          visit([...values, new SqlValue(BOOLEAN, [i32(found)])]);
        block((missing) => {
          const address = blueprint.table.find(key, blueprint.keys.hash(key), () => {
            missing();
            return i32(0);
          });
          const { isWanted, finished } = finalized(blueprint, {
            key,
            address,
            state: copyOfState(blueprint, address),
          });
          missing(isWanted.not());
          answer(finished.values(), 1);
          answered();
        });
        const known = (expression: Expression): SqlValue | undefined =>
          expression.kind === 'column' ? keys.slice(0, plan.keys.length)[expression.index] : undefined;
        answer(
          plan.outputs.map(({ expression }) => known(expression) ?? SqlValue.null(expression.type)),
          0,
        );
      }),
    );
  exportOutput(blueprint, 'lookUpRows', answers);
};

/** Finalizing may rearrange a buffer, and other threads are reading the table. */
function copyOfState({ state, table }: Blueprint, row: I32): StateCells {
  return state.valuesAt(table.stateOf(row)).map((value) => {
    if (!holdsBytes(value.type)) return value.parts.map((part) => variable(part));
    const { length } = value.bytes;
    const copy = allocateScratch(length.add(8));
    copyWords(copy, value.bytes);
    return [copy, length, length].map((part) => variable(part));
  });
}
