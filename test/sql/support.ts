import { SwissaggError } from '../../src/core/errors.ts';
import type { Query } from '../../src/core/query.ts';
import type { InputField } from '../../src/core/schema.ts';
import { BOOLEAN, FLOAT64, INT64, STRING } from '../../src/core/types.ts';
import { planQuery } from '../../src/sql/index.ts';
import type { Expression, Plan } from '../../src/sql/plan.ts';

export const FIELDS: readonly InputField[] = [
  { name: 'a', type: INT64 },
  { name: 'b', type: INT64 },
  { name: 'c', type: INT64 },
  { name: 'x', type: FLOAT64 },
  { name: 's', type: STRING },
  { name: 'ok', type: BOOLEAN },
  { name: 'time', type: { kind: 'timestamp', unit: 'us' } },
  { name: 'order', type: INT64 },
  { name: 'Flight Date', type: { kind: 'date', unit: 'day' } },
  {
    name: 'user',
    type: {
      kind: 'struct',
      fields: [
        { name: 'country', type: STRING },
        { name: 'home', type: { kind: 'struct', fields: [{ name: 'zip', type: INT64 }] } },
      ],
    },
  },
  { name: 'tags', type: { kind: 'unsupported', name: 'map' } },
];

export function plan(query: Query, fields = FIELDS): Plan {
  return planQuery(query, fields);
}

export function failure(query: Query, fields = FIELDS): SwissaggError {
  try {
    planQuery(query, fields);
  } catch (error) {
    if (error instanceof SwissaggError) return error;
    throw error;
  }
  throw new Error(`Planned without an error: ${JSON.stringify(query)}`);
}

/** A plan as text, without its casts. A group's columns read `[key]`, `aggregate(…)` and `set`. */
export function outline(query: Query, fields = FIELDS) {
  const planned = planQuery(query, fields);
  const columns = planned.columns.map(({ name }) => name);
  const keys = planned.keys.map((key) => show(key, columns));
  const aggregates = planned.aggregates.map(({ name, args, parameters, distinct, filter }) => {
    const inside = [...args.map((arg) => show(arg, columns)), ...parameters].join(', ');
    return `${name}(${distinct ? 'distinct ' : ''}${inside})${filter ? ` if ${show(filter, columns)}` : ''}`;
  });
  const group = [...keys.map((key) => `[${key}]`), ...aggregates, 'set'];
  return {
    ...planned,
    columns,
    keys,
    aggregates,
    filter: planned.filter && show(planned.filter, columns),
    having: planned.having && show(planned.having, group),
    names: planned.outputs.map(({ name }) => name),
    outputs: planned.outputs.map(({ expression }) => show(expression, group)),
    order: planned.order.map(
      ({ expression, descending, nullsFirst }) =>
        `${show(expression, group)}${descending ? ' desc' : ''}${nullsFirst ? ' nulls first' : ''}`,
    ),
  };
}

function show(expression: Expression, columns: readonly string[]): string {
  const inner = (part: Expression) => show(part, columns);
  switch (expression.kind) {
    case 'column':
      return columns[expression.index]!;
    case 'literal':
      return String(expression.value);
    case 'cast':
      return inner(expression.operand);
    case 'call':
      return `${expression.name}(${expression.args.map(inner).join(', ')})`;
    case 'case': {
      const branches = expression.branches.map(({ when, result }) => `${inner(when)} ? ${inner(result)}`);
      return [...branches, inner(expression.otherwise)].join(' : ');
    }
  }
}
