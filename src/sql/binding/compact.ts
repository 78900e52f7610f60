import type { Aggregate, Expression, Plan } from '../plan.ts';
import { renumberColumns } from '../walk.ts';
import { SET_COLUMN } from './grouping-mask.ts';

/** Puts the columns in the order of first use, and places the set column. */
export function compact(plan: Plan): Plan {
  const read = new Map<number, number>();
  const forRow = (expression: Expression): Expression =>
    renumberColumns(expression, (index) => {
      if (!read.has(index)) read.set(index, read.size);
      return read.get(index)!;
    });
  const setColumn = plan.keys.length + plan.aggregates.length;
  const forGroup = (expression: Expression): Expression =>
    renumberColumns(expression, (index) => (index === SET_COLUMN.index ? setColumn : index));

  const keys = plan.keys.map(forRow);
  const aggregates = plan.aggregates.map((aggregate): Aggregate => {
    const { args, filter } = aggregate;
    return { ...aggregate, args: args.map(forRow), ...(filter && { filter: forRow(filter) }) };
  });
  const filter = plan.filter && forRow(plan.filter);
  // One that has folded away, as in `substr(s, NULL)`, stays: a state needs it to bind its query again.
  const order = new Set([...read.keys(), ...plan.columns.keys()]);
  return {
    ...plan,
    columns: [...order].map((index) => plan.columns[index]!),
    filter,
    keys,
    aggregates,
    having: plan.having && forGroup(plan.having),
    outputs: plan.outputs.map((output) => ({ ...output, expression: forGroup(output.expression) })),
    order: plan.order.map((ordering) => ({ ...ordering, expression: forGroup(ordering.expression) })),
  };
}
