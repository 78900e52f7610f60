import { i32, increment, int64, variable } from '../../wasm/index.ts';
import type { Blueprint } from '../blueprint.ts';
import { frame } from '../frame.ts';
import { exportLoop, type Feed } from '../loop.ts';
import { firstRow, inputColumn, type Row } from '../scan/rows.ts';
import type { SqlValue } from '../values/value.ts';
import { refuseUnless } from './columns.ts';
import { stableHash } from './stable-hash.ts';

/** Where `admitStates` adds up its checksum, and finds how many rows the state stands for. Byte offsets. */
export const ADMISSION = { checksum: 0, rows: 8, bytes: 16 } as const;

/** The keys and the other columns of each row of the bound state. */
function stateValues(blueprint: Blueprint): Feed<{ keys: SqlValue[]; values: SqlValue[] }> {
  return (position, visit) => {
    const values = blueprint.spec.layouts.map((_, column) => inputColumn(blueprint, column).read(position));
    visit({ keys: values.splice(0, blueprint.keyColumns.length), values });
    return position.add(1);
  };
}

/** The groups of the bound state, as rows that bring a whole state each. `admitStates` has seen them. */
export function stateRows(blueprint: Blueprint): Feed<Row> {
  return (position, visit) =>
    stateValues(blueprint)(position, ({ keys, values }) =>
      visit({
        keys: () => keys,
        codes: () => [],
        payload: () => blueprint.stateColumns.import(values, firstRow()),
      }),
    );
}

export function admitStates(blueprint: Blueprint): void {
  const { groupingSets } = blueprint.spec.plan;
  exportLoop('admitStates', stateValues(blueprint), (loop) => {
    const total = int64.at(frame('admission'), ADMISSION.checksum);
    const rows = int64.load(frame('admission'), ADMISSION.rows);
    const checksum = variable(total.get());
    loop(({ keys, values }) => {
      increment(checksum, stableHash([...keys, ...values]));
      for (const { type, isNull } of groupingSets ? [keys.at(-1)!, ...values] : values) {
        if (isNull !== undefined && type.kind !== 'null') refuseUnless(isNull.not());
      }
      refuseUnless(groupingSets ? keys.at(-1)!.integer.ltU(groupingSets.length) : i32(1));
      blueprint.stateColumns.admit(values, firstRow(), rows);
    });
    total.set(checksum.get());
  });
}
