import { MAX_GROUPING_SETS, MAX_TERMS, tooManyTerms } from '../limits.ts';
import { errorAt, type Place } from '../place.ts';
import type { Expression } from '../plan.ts';
import type { Grouping, Node, Select } from '../syntax/tree.ts';
import { everyColumn } from '../walk.ts';
import type { RowScope } from './rows.ts';
import { storable } from './scope.ts';
import type { SelectList } from './select-list.ts';
import type { Shapes } from './shapes.ts';

/** A bit for each key. */
type KeySet = bigint;

/** The distinct keys of a query, and its grouping sets. */
export class Keys {
  readonly expressions: readonly Expression[];
  /** Undefined when the only set is all keys. */
  readonly sets?: readonly (readonly number[])[];
  /** Whether the query lists anything but plain columns. */
  readonly areComputed: boolean;
  /** Those that the query lists, by the id of their shape. */
  readonly #listed = new Map<number, { readonly expression: Expression; readonly bit: KeySet }>();
  readonly #positions: ReadonlyMap<number, number>;
  readonly #list: SelectList;
  readonly #rows: RowScope;
  readonly #shapes: Shapes;

  constructor(groupBy: Select['groupBy'], list: SelectList, rows: RowScope, shapes: Shapes) {
    this.#list = list;
    this.#rows = rows;
    this.#shapes = shapes;
    if (groupBy === 'all') this.#addAll();
    const sets = typeof groupBy === 'object' ? this.#expand(groupBy) : [];

    const listed = [...this.#listed.values()];
    const expressions = listed.map(({ expression }) => expression);
    if (sets.length > 1)
      this.sets = sets.map((set) => listed.flatMap(({ bit }, key) => (set & bit ? [key] : [])));
    this.areComputed = expressions.some(({ kind }) => kind !== 'column');
    this.expressions = this.sets ? expressions : withoutDerived(expressions);
    this.#positions = new Map(this.expressions.map((key, position) => [shapes.of(key).id, position]));
  }

  find(expression: Expression): number | undefined {
    return this.#positions.get(this.#shapes.of(expression).id);
  }

  /** Whether the query groups by it, even if other keys make it redundant. */
  lists(expression: Expression): boolean {
    return this.#listed.has(this.#shapes.of(expression).id);
  }

  #add(expression: Expression): KeySet {
    const { id } = this.#shapes.of(expression);
    if (!this.#listed.has(id)) this.#listed.set(id, { expression, bit: 1n << BigInt(this.#listed.size) });
    return this.#listed.get(id)!.bit;
  }

  /** GROUP BY ALL: every item that reads a column and holds no aggregate. */
  #addAll(): void {
    this.#list.items.forEach(({ node }, index) => {
      const { aggregate, column } = this.#list.contentsOf(node, index);
      if (column && !aggregate) this.#add(this.#rows.bind(node, index));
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
    if (grouping.kind === 'key') return [this.#add(storable(this.#bindKey(grouping.node), grouping.node))];
    const { kind, parts, at } = grouping;
    let sets: KeySet[] = kind === 'sets' ? [] : [0n];
    let inEverySet: KeySet = 0n;
    for (const part of parts) {
      const next = this.#expand(part);
      if (kind === 'product' && next.length === 1) inEverySet |= next[0]!;
      else if (kind === 'sets') sets.push(...next);
      else if (kind === 'rollup') sets.unshift(sets[0]! | next[0]!);
      else sets = product(sets, kind === 'cube' ? [...next, 0n] : next, at);
      checkCount(sets.length, at);
      if (sets.length > 1 && sets.length * this.#listed.size > MAX_TERMS) throw tooManyTerms(at);
    }
    return sets.map((set) => set | inEverySet);
  }
}

/**
 * A key that is computed from other keys' columns splits no group, so it is cheaper to compute for each
 * group than for each row. Not so from a float: -0.0 and 0.0 are one key, and an expression can part them.
 */
function withoutDerived(keys: readonly Expression[]): readonly Expression[] {
  const columns = new Set(
    keys.flatMap((key) => (key.kind === 'column' && key.type.kind !== 'float' ? [key.index] : [])),
  );
  const kept = keys.filter(
    (key) => key.kind === 'column' || !everyColumn(key, ({ index }) => columns.has(index)),
  );
  // With no key at all, no rows would give one group.
  return kept.length > 0 ? kept : keys;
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
