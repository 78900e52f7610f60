import { isDeepStrictEqual } from 'node:util';
import { implement } from '../kernel/reducers/registry.ts';
import { holdsBytes } from '../kernel/values/value.ts';
import type { Aggregate, Expression, Plan } from '../sql/plan.ts';
import { replaceColumns } from '../sql/walk.ts';
import { column, columnsFor } from './rewrites.ts';

/** What the second stage does to the first one's results, for the aggregates that are exact when split. */
const SECOND_STEPS: Readonly<Record<string, string>> = { count: 'sum', min: 'min', max: 'max' };

/**
 * DISTINCT as two aggregations: by the keys and the argument, then by the keys alone. All threads share that work,
 * where otherwise one finishes each group. It pays where there is just one group, and for strings.
 */
export function inTwoStages(plan: Plan): readonly [Plan, Plan] | undefined {
  const args = plan.aggregates.find(({ distinct }) => distinct)?.args;
  if (args === undefined || plan.groupingSets || plan.distinct) return undefined;
  if (plan.keys.length > 0 && !args.some(({ type }) => holdsBytes(type))) return undefined;
  const canSplit = (aggregate: Aggregate): boolean =>
    aggregate.distinct
      ? isDeepStrictEqual(aggregate.args, args) && !aggregate.filter && !implement(aggregate).reducer.ordered
      : aggregate.name in SECOND_STEPS && aggregate.parameters.length === 0 && !aggregate.order;
  if (!plan.aggregates.every(canSplit)) return undefined;

  const keys = [...plan.keys, ...args];
  const aggregates = plan.aggregates.filter(({ distinct }) => !distinct);
  const passed = [...keys, ...aggregates].map(column);
  const outputs = passed.map((expression, i) => ({ name: `#${i}`, expression }));
  const secondStep = (aggregate: Aggregate): Aggregate => {
    if (aggregate.distinct)
      return { ...aggregate, distinct: false, args: passed.slice(plan.keys.length, keys.length) };
    const result = passed[keys.length + aggregates.indexOf(aggregate)]!;
    return { ...aggregate, name: SECOND_STEPS[aggregate.name]!, args: [result], filter: undefined };
  };
  // The sum of no counts is null.
  const withZeros = (expression: Expression): Expression =>
    replaceColumns(expression, (result) => {
      const { type, index } = result;
      if (plan.aggregates[index - plan.keys.length]?.name !== 'count') return result;
      return { kind: 'call', type, name: 'coalesce', args: [result, { kind: 'literal', type, value: 0n }] };
    });
  return [
    { columns: plan.columns, filter: plan.filter, keys, aggregates, outputs, order: [] },
    {
      ...plan,
      columns: columnsFor(outputs.map(({ name, expression: { type } }) => ({ name, type }))),
      filter: undefined,
      keys: passed.slice(0, plan.keys.length),
      aggregates: plan.aggregates.map(secondStep),
      having: plan.having && withZeros(plan.having),
      outputs: plan.outputs.map((output) => ({ ...output, expression: withZeros(output.expression) })),
      order: plan.order.map((term) => ({ ...term, expression: withZeros(term.expression) })),
    },
  ];
}
