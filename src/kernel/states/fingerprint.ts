import { INT64 } from '../../core/types.ts';
import { increment, int64, variable } from '../../wasm/index.ts';
import type { Blueprint } from '../blueprint.ts';
import { frame } from '../frame.ts';
import { exportLoop, type Feed } from '../loop.ts';
import { evaluator } from '../scan/reader.ts';
import { firstRow, inputColumn } from '../scan/rows.ts';
import { SqlValue } from '../values/value.ts';
import { ADMISSION } from './rows.ts';
import { stableHash } from './stable-hash.ts';

/** Adds up a hash of each input row, where a state's checksum would go. Order counts if an aggregate minds it. */
export function fingerprintRows(blueprint: Blueprint): void {
  const rows: Feed<SqlValue[]> = (position, visit) => {
    const compute = evaluator((column) => inputColumn(blueprint, column).read(position));
    const place = blueprint.accumulators.ordered
      ? [new SqlValue(INT64, [firstRow().add(position.toI64U())])]
      : [];
    visit([...place, ...blueprint.spec.fingerprinted!.map(compute)]);
    return position.add(1);
  };
  exportLoop('fingerprintRows', rows, (loop) => {
    const total = int64.at(frame('admission'), ADMISSION.checksum);
    const sum = variable(total.get());
    loop((values) => increment(sum, stableHash(values)));
    total.set(sum.get());
  });
}
