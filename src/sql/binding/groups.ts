import { type ErrorCode, SwissaggError } from '../../core/errors.ts';
import { ORDERABLE, sortable, typeAggregate } from '../aggregates.ts';
import { errorAt, locate, unsupported } from '../place.ts';
import type { Aggregate, Column, Expression } from '../plan.ts';
import type { Node, NodeOf, Sort } from '../syntax/tree.ts';
import { groupingMask } from './grouping-mask.ts';
import { type Input, show } from './input.ts';
import type { Keys } from './keys.ts';
import type { RowScope } from './rows.ts';
import { isGroupingCall, Scope } from './scope.ts';
import type { SelectList } from './select-list.ts';
import type { Shapes } from './shapes.ts';

/** One bit each, in an int64. */
const MAX_GROUPING_ARGUMENTS = 63;

const FATAL_IN_ANY_SCOPE: readonly ErrorCode[] = ['unknown_column', 'unknown_function', 'limit_exceeded'];

/** Binds what is computed for each group, from its keys and aggregates. */
export class GroupScope extends Scope {
  readonly aggregates: Aggregate[] = [];
  readonly #columns = new Map<string, Column>();
  readonly #input: Input;
  readonly #list: SelectList;
  readonly #rows: RowScope;
  readonly #keys: Keys;

  constructor(input: Input, list: SelectList, rows: RowScope, keys: Keys, shapes: Shapes) {
    super(shapes);
    this.#input = input;
    this.#list = list;
    this.#rows = rows;
    this.#keys = keys;
  }

  /** An expression that equals a key is that key. */
  protected override recognize(node: Node, visible: number): Expression | undefined {
    if (!this.#keys.areComputed || this.#list.contentsOf(node, visible).aggregate) return undefined;
    const expression = this.#forRow(node, visible);
    if (!expression) return undefined;
    // `substr(s, NULL)` folds to null, and so no longer needs `s` to be a key.
    if (expression.kind === 'literal' && expression.value === null) return expression;
    // A constant is a key only as a whole item: with `GROUP BY ROLLUP (1)`, the 1 of `x + 1` is not.
    if (expression.kind === 'literal' && this.#list.items[visible]?.node !== node) return undefined;
    return this.#keyColumn(expression);
  }

  protected override bindName(node: NodeOf<'name' | 'path'>, visible: number): Expression {
    const found = this.#input.find(node);
    const alias = this.#list.findAlias(node, visible);
    const isReadable = found && (alias === undefined || this.#input.isMentioned(found));
    const key = isReadable && this.#keyColumn(this.#input.read(found, node.at));
    if (key) return key;
    if (alias !== undefined) return this.bind(this.#list.items[alias]!.node, alias);
    if (!found) throw this.#list.unknown(node as NodeOf<'name'>, visible);

    const name = show(found.names);
    const remedy = `group by it, or write any_value(${name}) if any of its values will do`;
    throw errorAt(
      node.at,
      'invalid_query',
      `The column ${name} is neither a key nor inside an aggregate: ${remedy}`,
    );
  }

  protected override bindGroupCall(node: NodeOf<'call'>, visible: number): Expression {
    if (isGroupingCall(node)) return this.#bindGrouping(node, visible);
    const args = node.args.map((arg) => this.#rows.bind(arg, visible));
    const filter = node.filter && this.#rows.bindCondition(node.filter, visible);
    const typed = locate(node.at, () => typeAggregate(node.name, countsRows(node) ? [] : args));
    const aggregate = { ...typed, distinct: node.distinct ?? false, ...(filter && { filter }) };
    return this.#aggregateColumn(
      node.order ? this.#ordered(aggregate, node, node.order, visible) : aggregate,
    );
  }

  #ordered(aggregate: Aggregate, call: NodeOf<'call'>, sorts: readonly Sort[], visible: number): Aggregate {
    if (!ORDERABLE.includes(aggregate.name)) {
      throw unsupported(call.at, `ORDER BY inside ${call.name}`, `only ${ORDERABLE.join(', ')} take it`);
    }
    const idOf = (node: Node): number => this.shapes.of(this.#rows.bind(node, visible)).id;
    const ranks = sorts.map(({ node }) => {
      if (call.distinct && idOf(node) !== idOf(call.args[0]!)) {
        throw errorAt(
          node.at,
          'invalid_query',
          `With DISTINCT, ${call.name} can be ordered only by its argument`,
        );
      }
      const rank = this.#rows.bind(node, visible);
      return locate(node.at, () => sortable(rank));
    });
    const order = sorts.map(({ descending, nullsFirst }) => ({ descending, nullsFirst }));
    return { ...aggregate, args: [...aggregate.args, ...ranks], order };
  }

  /**
   * The node's meaning for a row, if it has one. With `count(name) AS name`, `HAVING name > 1` has none.
   * A real mistake shows again when the node's parts are bound.
   */
  #forRow(node: Node, visible: number): Expression | undefined {
    try {
      return this.#rows.bind(node, visible);
    } catch (error) {
      if (error instanceof SwissaggError && !FATAL_IN_ANY_SCOPE.includes(error.code)) return undefined;
      throw error;
    }
  }

  #keyColumn(expression: Expression): Column | undefined {
    const index = this.#keys.find(expression);
    return index === undefined ? undefined : { kind: 'column', type: expression.type, index };
  }

  #aggregateColumn(aggregate: Aggregate): Column {
    const { name, type, args, parameters, distinct, filter, order } = aggregate;
    const idOf = (expression: Expression): number => this.shapes.of(expression).id;
    const signature = JSON.stringify([
      name,
      args.map(idOf),
      parameters,
      distinct,
      filter && idOf(filter),
      order,
    ]);
    if (!this.#columns.has(signature)) {
      const index = this.#keys.expressions.length + this.aggregates.push(aggregate) - 1;
      this.#columns.set(signature, { kind: 'column', type, index });
    }
    return this.#columns.get(signature)!;
  }

  #bindGrouping({ at, name, args, distinct, filter, order }: NodeOf<'call'>, visible: number): Expression {
    if (args.length === 0 || args.length > MAX_GROUPING_ARGUMENTS || distinct || filter || order) {
      throw errorAt(
        at,
        'invalid_query',
        `${name} takes from 1 to ${MAX_GROUPING_ARGUMENTS} keys, and nothing else`,
      );
    }
    const keys = args.map((arg) => {
      const key = this.#rows.bind(arg, visible);
      if (this.#keys.lists(key)) return key;
      throw errorAt(arg.at, 'invalid_query', `An argument of ${name} must be a key of GROUP BY`);
    });
    return groupingMask(
      keys.map((key) => this.#keys.find(key)!),
      this.#keys.sets,
    );
  }
}

/** `count(1)` is `count(*)`. */
function countsRows({ name, args, distinct }: NodeOf<'call'>): boolean {
  return name === 'count' && !distinct && args.length === 1 && args[0]!.kind === 'number';
}
