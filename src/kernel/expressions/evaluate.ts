import type { Expression } from '../../sql/plan.ts';
import type { SqlValue } from '../values/value.ts';

/** Emits the code that reads a column of the current row or group. It may be called from any block. */
export type ColumnReader = (index: number) => SqlValue;

/** Emits the code that computes an expression. The result has no null flag if it can never be null. */
export function evaluate(expression: Expression, column: ColumnReader): SqlValue {
  if (expression.kind === 'column') return column(expression.index);
  throw new Error(`Cannot evaluate a ${expression.kind}`);
}
