import { BOOLEAN } from '../../core/types.ts';
import { block, type I32, i32, variable, when } from '../../wasm/index.ts';
import type { Blueprint } from '../blueprint.ts';
import type { StateCells } from '../groups/state.ts';
import type { Kernel } from '../kernels.ts';
import { mapFeed } from '../loop.ts';
import { exportOutput, finalized } from '../output/rows.ts';
import { allocateScratch } from '../runtime/region.ts';
import { inputRows } from '../scan/rows.ts';
import { copyWords } from '../values/bytes.ts';
import { holdsBytes, SqlValue, SqlVariable } from '../values/value.ts';

/** One output row for each input row: its group's, or nulls beside the keys. Then whether it was found. */
export const lookUpRows: Kernel = (blueprint) => {
  const { plan } = blueprint.spec;
  const answers = mapFeed(inputRows(blueprint), (input) => {
    const keys = input.keys();
    const key = blueprint.keys.pack(keys);
    const found = variable(i32(0));
    const outputs = plan.outputs.map(({ expression }) => {
      const isKey = expression.kind === 'column' && expression.index < plan.keys.length;
      return new SqlVariable(isKey ? keys[expression.index]! : SqlValue.null(expression.type));
    });
    const address = blueprint.table.find(key, blueprint.keys.hash(key), () => i32(0));
    when(address, () =>
      block((skip) => {
        const { isWanted, finished } = finalized(blueprint, {
          key,
          address,
          state: copyOfState(blueprint, address),
        });
        skip(isWanted.not());
        for (const [i, value] of finished.values().entries()) outputs[i]!.set(value);
        found.set(1);
      }),
    );
    return [...outputs.map((output) => output.get()), new SqlValue(BOOLEAN, [found.get()])];
  });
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
