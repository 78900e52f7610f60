import { MAX_GROUPING_SETS, MAX_TERMS, tooManyTerms } from '../limits.ts';
import { errorAt, type Place } from '../place.ts';
import type { Expression } from '../plan.ts';
import type { Grouping, Node, Select } from '../syntax/tree.ts';
import type { RowScope } from './rows.ts';
import { storable } from './scope.ts';
import type { SelectList } from './select-list.ts';
import { isConstant, type Shapes } from './shapes.ts';

/** A bit for each key. */
type KeySet = bigint;

/** The distinct keys of a query, and its grouping sets. */
export class Keys {
  readonly expressions: Expression[] = [];
  /** Undefined when the only set is all keys. */
  readonly sets?: readonly (readonly number[])[];
  readonly #positions = new Map<number, number>();
  readonly #list: SelectList;
  readonly #rows: RowScope;
  readonly #shapes: Shapes;

  constructor(groupBy: Select['groupBy'], list: SelectList, rows: RowScope, shapes: Shapes) {
    this.#list = list;
    this.#rows = rows;
    this.#shapes = shapes;
    if (groupBy === 'all') this.#addAll();
    else if (groupBy) {
      const sets = this.#expand(groupBy);
      const keys = [...this.expressions.keys()];
      if (sets.length > 1) this.sets = sets.map((set) => keys.filter((key) => (set >> BigInt(key)) & 1n));
    }
  }

  find(expression: Expression): number | undefined {
    return this.#positions.get(this.#shapes.of(expression).id);
  }

  #add(expression: Expression): number {
    const { id } = this.#shapes.of(expression);
    if (!this.#positions.has(id)) this.#positions.set(id, this.expressions.push(expression) - 1);
    return this.#positions.get(id)!;
  }

  /** GROUP BY ALL: every item that reads a column and holds no aggregate. */
  #addAll(): void {
    this.#list.items.forEach(({ node }, index) => {
      if (this.#list.aggregates(node, index)) return;
      const expression = this.#rows.bind(node, index);
      if (!isConstant(expression)) this.#add(expression);
    });
  }

  #bindKey(node: Node): Expression {
    const { items } = this.#list;
    const position = this.#list.findPosition(node, 'GROUP BY');
    return position === undefined
      ? this.#rows.bind(node, items.length)
      : this.#rows.bind(items[position]!.node, position);
  }

  #expand(grouping: Grouping): KeySet[] {
    if (grouping.kind === 'key')
      return [1n << BigInt(this.#add(storable(this.#bindKey(grouping.node), grouping.node)))];
    const { kind, parts, at } = grouping;
    let sets: KeySet[] = kind === 'sets' ? [] : [0n];
    for (const part of parts) {
      const next = this.#expand(part);
      if (kind === 'sets') sets.push(...next);
      else if (kind === 'rollup') sets.unshift(sets[0]! | next[0]!);
      else sets = product(sets, kind === 'cube' ? [...next, 0n] : next, at);
      checkCount(sets.length, at);
      if (sets.length > 1 && sets.length * this.expressions.length > MAX_TERMS) throw tooManyTerms(at);
    }
    return sets;
  }
}

function product(left: readonly KeySet[], right: readonly KeySet[], at: Place): KeySet[] {
  checkCount(left.length * right.length, at);
  return left.flatMap((a) => right.map((b) => a | b));
}

function checkCount(count: number, at: Place): void {
  if (count <= MAX_GROUPING_SETS) return;
  throw errorAt(
    at,
    'limit_exceeded',
    `There are more than ${MAX_GROUPING_SETS} grouping sets: list those that you need`,
  );
}
