import { isDeepStrictEqual } from 'node:util';
import { SwissaggError } from '../core/errors.ts';
import type { Field } from '../core/schema.ts';
import { BOOLEAN } from '../core/types.ts';
import type { Column, Expression, Plan, PlanColumn } from '../sql/plan.ts';

// Plans that do a part of a query's work, or do it from another input.

export function columnsFor(fields: readonly Field[]): PlanColumn[] {
  return fields.map(({ name, type }, i) => ({ name, type, path: [i] }));
}

export function column({ type }: Pick<Field, 'type'>, index: number): Column {
  return { kind: 'column', type, index };
}

/** Reads the query's own states, in which rows have been filtered and keys computed. */
export function overStates(plan: Plan, stateFields: readonly Field[]): Plan {
  return { ...plan, columns: columnsFor(stateFields), filter: undefined, keys: plan.keys.map(column) };
}

/** Forms the groups of the query's own states from their keys alone, and keeps none. */
export function groupCount(plan: Plan, stateFields: readonly Field[]): Plan {
  const fields = stateFields.slice(0, plan.keys.length + (plan.groupingSets ? 1 : 0));
  const never: Expression = { kind: 'literal', type: BOOLEAN, value: false };
  return {
    columns: columnsFor(fields),
    keys: fields.map(column),
    aggregates: [],
    having: never,
    outputs: [{ name: 'never', expression: never }],
    order: [],
  };
}

/** Gives every row, in any order. */
export function unordered(plan: Plan): Plan {
  return { ...plan, distinct: undefined, order: [], limit: undefined, offset: undefined };
}

/** The second half of a SELECT DISTINCT over groups: it reads the rows of the first, and groups by them all. */
export function distinctRows(plan: Plan): Plan {
  const fields = plan.outputs.map(({ name, expression }) => ({ name, type: expression.type }));
  if (fields.some(({ type }) => type.kind === 'list')) {
    throw new SwissaggError('unsupported_query', 'SELECT DISTINCT cannot compare lists. Leave DISTINCT out.');
  }
  const keys = fields.map(column);
  const { positions } = withSortColumns(plan);
  return {
    columns: columnsFor(fields),
    keys,
    aggregates: [],
    outputs: fields.map(({ name }, i) => ({ name, expression: keys[i]! })),
    order: plan.order.map((term, i) => ({ ...term, expression: keys[positions[i]!]! })),
    limit: plan.limit,
    offset: plan.offset,
  };
}

/** Adds an output for each ORDER BY term that is not one already, and says where each term is. */
export function withSortColumns(plan: Plan): { plan: Plan; positions: number[] } {
  const outputs = [...plan.outputs];
  const positions = plan.order.map(({ expression }, i) => {
    const known = outputs.findIndex((output) => isDeepStrictEqual(output.expression, expression));
    return known >= 0 ? known : outputs.push({ name: `#order.${i}`, expression }) - 1;
  });
  return { plan: { ...plan, outputs }, positions };
}
