import type { Expression } from '../../sql/plan.ts';
import { subexpressions } from '../../sql/walk.ts';
import { evaluate } from '../expressions/evaluate.ts';
import type { SqlValue } from '../values/value.ts';

export function columnsIn(expression: Expression): number[] {
  return subexpressions(expression).flatMap((part) => (part.kind === 'column' ? [part.index] : []));
}

/**
 * Evaluates expressions over one row or group. Each column is read once, ahead of the first expression
 * that needs it, so a row that a filter drops never reads the rest.
 */
export function evaluator(read: (column: number) => SqlValue): (expression: Expression) => SqlValue {
  const values = new Map<number, SqlValue>();
  return (expression) => {
    for (const column of columnsIn(expression)) {
      if (!values.has(column)) values.set(column, read(column));
    }
    return evaluate(expression, (column) => values.get(column)!);
  };
}
