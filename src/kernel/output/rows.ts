import { block, type I32, i32, increment, int64, variable } from '../../wasm/index.ts';
import type { Blueprint } from '../blueprint.ts';
import { asFilter } from '../expressions/evaluate.ts';
import { frame } from '../frame.ts';
import { exportLoop, type Feed } from '../loop.ts';
import type { SortTerm } from '../order/sort-key.ts';
import { struct } from '../runtime/struct.ts';
import { evaluator } from '../scan/reader.ts';
import { stableHash } from '../states/stable-hash.ts';
import type { Group } from '../table/table.ts';
import type { SqlValue } from '../values/value.ts';
import { OutputColumn, writeValue } from './columns.ts';

/** A batch being written. It starts with the 64-bit checksum of a state's rows, and its columns follow it. */
export const OutputBatch = struct('checksumLow', 'checksumHigh', 'rows', 'padding');

/** A group on its way out. Each method emits code. */
export interface FinishedGroup {
  keys(): SqlValue[];
  /** What ORDER BY sorts by. */
  terms(): SortTerm[];
  /** The plan's outputs, or the columns of a state. */
  values(): SqlValue[];
}

/** Appends a feed's rows to the frame's output, which has room for them all. */
export function exportOutput({ spec }: Blueprint, name: string, feed: Feed<readonly SqlValue[]>): void {
  exportLoop(name, feed, (loop) => {
    const output = frame('output');
    const row = variable(OutputBatch.at(output).rows.get());
    const checksum = variable(int64.load(output));
    loop((values) => {
      for (const [i, value] of values.entries()) {
        writeValue(output, OutputBatch.bytes + i * OutputColumn.bytes, row.get(), value);
      }
      if (spec.writes !== 'rows') increment(checksum, stableHash(values));
      increment(row);
    });
    OutputBatch.at(output).rows.set(row.get());
    int64.store(output, checksum.get());
  });
}

/** The groups of the table that are to be written: all for a state, and for rows those that pass HAVING. */
export function finishedGroups(blueprint: Blueprint): Feed<FinishedGroup> {
  return (address, visit) =>
    blueprint.table.groups(address, (group) =>
      block((skip) => {
        const { finished, isWanted } = (blueprint.spec.writes === 'rows' ? finalized : exported)(
          blueprint,
          group,
        );
        skip(isWanted.not());
        visit(finished);
      }),
    );
}

interface Outcome {
  readonly finished: FinishedGroup;
  readonly isWanted: I32;
}

export function finalized(blueprint: Blueprint, { key, state }: Group): Outcome {
  const { keys, aggregates, having, outputs, order } = blueprint.spec.plan;
  const keyColumn = blueprint.keys.unpack(key);
  const compute = evaluator((column) => {
    const aggregate = aggregates[column - keys.length];
    if (aggregate === undefined) return keyColumn(Math.min(column, keys.length));
    return blueprint.state.finalize(state, column - keys.length, aggregate.type);
  });
  return {
    isWanted: having === undefined ? i32(1) : compute(asFilter(having)).isTrue(),
    finished: {
      keys: () => [],
      terms: () =>
        order.map(({ expression, ...direction }) => ({ value: compute(expression), ...direction })),
      values: () => outputs.map(({ expression }) => compute(expression)),
    },
  };
}

function exported(blueprint: Blueprint, { key, state }: Group): Outcome {
  const keyColumn = blueprint.keys.unpack(key);
  const keys = blueprint.keyColumns.map((_, i) => keyColumn(i));
  return {
    isWanted: i32(1),
    finished: {
      keys: () => keys,
      terms: () => [],
      values: () => [...keys, ...blueprint.stateColumns.export(blueprint.state.payloadAt(state))],
    },
  };
}
