import type { InputField } from '../../core/schema.ts';
import { MAX_TERMS, tooManyTerms } from '../limits.ts';
import { errorAt } from '../place.ts';
import type { Ordering, Output, Plan } from '../plan.ts';
import { byPositions, type Select, type Sort } from '../syntax/tree.ts';
import { compact } from './compact.ts';
import { GroupScope } from './groups.ts';
import { type Found, Input } from './input.ts';
import { Keys } from './keys.ts';
import { RowScope } from './rows.ts';
import { storable } from './scope.ts';
import { SelectList } from './select-list.ts';
import { Shapes } from './shapes.ts';

export interface Binding {
  readonly plan: Plan;
  /** The columns that binding depends on. The plan may read fewer. */
  readonly reached: readonly Found[];
}

export function bindSelect(select: Select, fields: readonly InputField[]): Binding {
  const shapes = new Shapes();
  const input = new Input(fields, select.table);
  const list = new SelectList(select, input);
  const everyAlias = list.items.length;

  const rows = new RowScope(input, list, shapes);
  const filter = select.where && rows.bindCondition(select.where, everyAlias);
  const distinctRows = select.distinct && !groupsRows(select, list);
  const keys = new Keys(
    distinctRows ? byPositions(select.at, list.items) : select.groupBy,
    list,
    rows,
    shapes,
  );
  if (keys.expressions.length === 0 && !groupsRows(select, list)) {
    // A misspelt aggregate or column is the likelier mistake, and has the better message.
    for (const [index, { node }] of list.items.entries()) rows.bind(node, index);
    const remedy = 'add an aggregate such as count(*), a GROUP BY or DISTINCT';
    throw errorAt(select.at, 'invalid_query', `The query does not aggregate: ${remedy}`);
  }

  const groups = new GroupScope(input, list, rows, keys, shapes);
  const outputs = list.items.map((item, index) => ({
    name: list.names[index]!,
    expression: storable(groups.bind(item.node, index), item.node),
  }));
  const having = select.having && groups.bindCondition(select.having, everyAlias);
  const distinct = select.distinct && !distinctRows;
  const { orderBy } = select;
  const order =
    'length' in orderBy
      ? orderBy.map((sort) => bindSort(sort, list, groups, outputs))
      : outputs.map(({ expression }) => ({ expression, ...orderBy }));

  const plan: Plan = {
    columns: input.mentioned,
    filter,
    keys: keys.expressions,
    groupingSets: keys.sets,
    aggregates: groups.aggregates,
    having,
    outputs,
    distinct: (distinct && !showsEveryKey(outputs, keys)) || undefined,
    order,
    limit: select.limit,
    offset: select.offset,
  };
  if (distinct) checkOrderIsSelected(plan, select, shapes);
  if (countTerms(plan, shapes) > MAX_TERMS) throw tooManyTerms(select.at);
  return {
    plan: compact(plan),
    reached: [...new Map(input.reached.map((found) => [`${found.path}`, found])).values()],
  };
}

/** Whether the query forms groups without the help of DISTINCT or GROUP BY ALL. */
function groupsRows({ groupBy, having, orderBy }: Select, list: SelectList): boolean {
  return (
    (groupBy !== undefined && groupBy !== 'all') ||
    having !== undefined ||
    list.items.some(({ node }, index) => list.contentsOf(node, index).aggregate) ||
    ('length' in orderBy && orderBy.some(({ node }) => list.contentsOf(node, list.items.length).aggregate))
  );
}

/** Then no two rows of the result are equal, and DISTINCT has nothing to do. */
function showsEveryKey(outputs: readonly Output[], keys: Keys): boolean {
  const shown = new Set(outputs.map(({ expression }) => expression.kind === 'column' && expression.index));
  return !keys.sets && keys.expressions.every((_, index) => shown.has(index));
}

function bindSort(
  { node, ...direction }: Sort,
  list: SelectList,
  groups: GroupScope,
  outputs: readonly Output[],
): Ordering {
  const item = list.findPosition(node, 'ORDER BY') ?? list.findResult(node);
  if (item !== undefined) return { expression: outputs[item]!.expression, ...direction };
  if (['number', 'string', 'constant'].includes(node.kind)) {
    throw errorAt(
      node.at,
      'invalid_query',
      'Ordering by a literal has no effect: a name goes in double quotes',
    );
  }
  return { expression: storable(groups.bind(node, outputs.length), node), ...direction };
}

function checkOrderIsSelected({ outputs, order }: Plan, select: Select, shapes: Shapes): void {
  const selected = new Set(outputs.map(({ expression }) => shapes.of(expression).id));
  const stray = order.findIndex(({ expression }) => !selected.has(shapes.of(expression).id));
  if (stray < 0) return;
  const { at } = (select.orderBy as readonly Sort[])[stray]!.node;
  throw errorAt(at, 'invalid_query', 'With SELECT DISTINCT, what ORDER BY sorts by must be selected');
}

function countTerms(plan: Plan, shapes: Shapes): number {
  const expressions = [
    plan.filter,
    plan.having,
    ...plan.keys,
    ...plan.aggregates.flatMap(({ args, filter }) => [...args, filter]),
    ...[...plan.outputs, ...plan.order].map(({ expression }) => expression),
  ];
  return expressions.reduce((terms, expression) => terms + (expression ? shapes.of(expression).terms : 0), 0);
}
