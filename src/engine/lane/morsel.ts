import { offsetBytes } from '../../arrow/read/record-batch.ts';
import type { ColumnLayout, Vector } from '../../core/vectors.ts';
import type { KernelSpec } from '../../kernel/blueprint.ts';
import { inspect } from '../../kernel/inspect/index.ts';
import { bindColumn } from '../../kernel/scan/columns.ts';
import { columnsIn } from '../../kernel/scan/reader.ts';
import { LONGEST_PACKED, MANY_ROWS, type Shape, UNPACKED } from '../../kernel/shape.ts';
import { fingerprintRows } from '../../kernel/states/fingerprint.ts';
import { ADMISSION, admitStates } from '../../kernel/states/rows.ts';
import type { Arena } from '../../memory/arena.ts';
import type { Lane } from './lane.ts';

/** Where a batch stands in the whole input. */
export interface Place {
  /** The position of its first row. For a state's groups: the rows behind all states before it. */
  readonly firstRow: number;
  /** For a state's groups: the rows behind that state. */
  readonly stateRows?: number;
  /** With overflow=rest: the table of admitted keys, if it was full by the end of the batch. */
  readonly admitted?: number;
}

/** Some rows of a batch. */
export interface Rows extends Place {
  readonly vectors: readonly Vector[];
  /** A multiple of 64. */
  readonly from: number;
  readonly to: number;
}

export function* morselsOf(rows: Rows, size: number): Iterable<Rows> {
  for (let from = rows.from; from < rows.to; from += size)
    yield { ...rows, from, to: Math.min(rows.to, from + size) };
}

const keyColumns = new WeakMap<KernelSpec['plan'], readonly number[]>();

/** Checks the rows, so that kernels may follow their offsets, and says what kernels must allow for. */
export function inspectRows(
  arena: Arena,
  { plan, layouts }: Pick<KernelSpec, 'plan' | 'layouts'>,
  rows: Rows,
): Shape {
  if (!keyColumns.has(plan)) keyColumns.set(plan, plan.keys.flatMap(columnsIn));
  const inKeys = keyColumns.get(plan)!;
  return {
    manyRows: rows.stateRows !== undefined || rows.firstRow + rows.to >= MANY_ROWS,
    columns: rows.vectors.map((vector, i) => {
      const longest = inspect(arena, plan.columns[i]!.name, layouts[i]!, vector, rows.from, rows.to);
      const isPacked = inKeys.includes(i) && longest <= LONGEST_PACKED;
      const startOf = (row: number): number => offsetAt(arena, layouts[i]!, vector, row);
      return {
        uniform:
          isPacked &&
          offsetBytes(layouts[i]!) > 0 &&
          startOf(rows.to) - startOf(rows.from) === longest * (rows.to - rows.from),
        nullRows: vector.validity !== 0,
        nullEntries: Boolean(vector.dictionary?.validity),
        longest: inKeys.includes(i) ? Math.min(longest, UNPACKED) : 0,
      };
    }),
  };
}

/** Makes inspected rows the input of a lane's kernels, once. A state's groups are checked and rebased here. */
export function bindRows(lane: Lane, rows: Rows): void {
  const { frame } = lane;
  const { arena } = lane.lease;
  const { shape, layouts } = lane.blueprint.spec;
  for (const [i, vector] of rows.vectors.entries()) {
    const { uniform, longest } = shape.columns[i]!;
    // Uniform strings are read as if all rows before them were uniform too.
    const shift = uniform ? offsetAt(arena, layouts[i]!, vector, rows.from) - rows.from * longest : 0;
    bindColumn(arena, frame.vectors, i, vector, shift);
  }
  frame.firstRowLow = rows.firstRow % 2 ** 32;
  frame.firstRowHigh = Math.floor(rows.firstRow / 2 ** 32);
  frame.admitted = rows.admitted ?? 0;
  if (lane.blueprint.spec.fingerprinted) lane.run(fingerprintRows, rows.from, rows.to);
  if (rows.stateRows === undefined) return;
  arena.view.setBigInt64(frame.admission + ADMISSION.rows, BigInt(rows.stateRows), true);
  lane.run(admitStates, rows.from, rows.to);
}

/** Its low half, which is all that an address takes of it. */
function offsetAt(arena: Arena, layout: ColumnLayout, { values }: Vector, row: number): number {
  return arena.view.getUint32(values + row * offsetBytes(layout), true);
}
