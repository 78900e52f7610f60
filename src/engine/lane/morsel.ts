import type { Vector } from '../../core/vectors.ts';
import type { KernelSpec } from '../../kernel/blueprint.ts';
import { inspect } from '../../kernel/inspect/index.ts';
import { columnsIn } from '../../kernel/scan/reader.ts';
import { MANY_ROWS, type Shape, UNPACKED } from '../../kernel/shape.ts';
import type { Arena } from '../../memory/arena.ts';

/** Where a batch of a state's groups stands in the whole input. */
export interface StatePlace {
  /** The rows behind the states before it. */
  readonly firstRow: number;
  /** The rows behind its own. */
  readonly stateRows: number;
}

/** Some rows of a batch. */
export interface Rows extends Partial<StatePlace> {
  readonly vectors: readonly Vector[];
  /** The position in the whole input of the batch's row 0. */
  readonly firstRow: number;
  /** A multiple of 64. */
  readonly from: number;
  readonly to: number;
}

/** Checks the rows, so that kernels may follow their offsets, and says what kernels must allow for. */
export function inspectRows(
  arena: Arena,
  { plan, layouts }: Pick<KernelSpec, 'plan' | 'layouts'>,
  rows: Rows,
): Shape {
  const inKeys = plan.keys.flatMap(columnsIn);
  return {
    manyRows: rows.stateRows !== undefined || rows.firstRow + rows.to >= MANY_ROWS,
    columns: rows.vectors.map((vector, i) => {
      const longest = inspect(arena, plan.columns[i]!.name, layouts[i]!, vector, rows.from, rows.to);
      return {
        nullRows: vector.validity !== 0,
        nullEntries: Boolean(vector.dictionary?.validity),
        longest: inKeys.includes(i) ? Math.min(longest, UNPACKED) : 0,
      };
    }),
  };
}
