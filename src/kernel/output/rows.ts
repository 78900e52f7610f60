import { block, variable } from '../../wasm/index.ts';
import type { Blueprint } from '../blueprint.ts';
import { asFilter } from '../expressions/evaluate.ts';
import { frame } from '../frame.ts';
import { exportLoop, type Feed } from '../loop.ts';
import { struct } from '../runtime/struct.ts';
import { evaluator } from '../scan/reader.ts';
import type { SqlValue } from '../values/value.ts';
import { OutputColumn, writeValue } from './columns.ts';

/** A batch being written. Its columns follow it. */
export const OutputBatch = struct('rows', 'padding');

/** Appends a feed's rows to the frame's output, which has room for them all. */
export function exportOutput(name: string, feed: Feed<readonly SqlValue[]>): void {
  exportLoop(name, feed, (loop) => {
    const { rows } = OutputBatch.at(frame('output'));
    const row = variable(rows.get());
    loop((values) => {
      for (const [i, value] of values.entries()) {
        writeValue(frame('output'), OutputBatch.bytes + i * OutputColumn.bytes, row.get(), value);
      }
      row.set(row.get().add(1));
    });
    rows.set(row.get());
  });
}

/** The plan's outputs for each group of the table that passes HAVING. */
export function finalRows(blueprint: Blueprint): Feed<SqlValue[]> {
  const { keys, aggregates, having, outputs } = blueprint.spec.plan;
  return (address, visit) =>
    blueprint.table.groups(address, ({ key, state }) =>
      block((skip) => {
        const keyColumn = blueprint.keys.unpack(key);
        const compute = evaluator((column) => {
          const aggregate = aggregates[column - keys.length];
          if (aggregate === undefined) return keyColumn(Math.min(column, keys.length));
          return blueprint.state.finalize(state, column - keys.length, aggregate.type);
        });
        if (having !== undefined) skip(compute(asFilter(having)).isTrue().not());
        visit(outputs.map(({ expression }) => compute(expression)));
      }),
    );
}
