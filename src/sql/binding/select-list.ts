import { MAX_DEPTH, MAX_OUTPUTS, tooDeep } from '../limits.ts';
import { errorAt } from '../place.ts';
import { type Item, isName, type Node, type NodeOf, operandsOf, type Select } from '../syntax/tree.ts';
import { type Input, positionsOf } from './input.ts';
import { isGroupCall } from './scope.ts';

/** What an expression holds, itself or through aliases. */
interface Contents {
  readonly aggregate: boolean;
  readonly column: boolean;
}

/** The select list with every `*` written out, and the ways in which other clauses refer to it. */
export class SelectList {
  readonly items: readonly Item[];
  /** What the result calls each item. */
  readonly names: readonly string[];
  readonly #input: Input;
  readonly #aliases: Map<string, number[]>;
  readonly #exactAliases: Map<string, number[]>;
  /** The items without an alias, by their text. */
  readonly #unnamed: Map<string, number[]>;
  readonly #contents = new Map<Node, Contents>();

  constructor(select: Select, input: Input) {
    const items: Item[] = [];
    for (const item of select.items) {
      if (item.kind === 'item') items.push(item);
      else for (const node of input.expand(item)) items.push({ kind: 'item', node, text: '*' });
      if (items.length > MAX_OUTPUTS) {
        throw errorAt(
          select.at,
          'limit_exceeded',
          `The result has more than ${MAX_OUTPUTS} columns: select fewer`,
        );
      }
    }
    if (items.length === 0) throw errorAt(select.at, 'invalid_query', 'The query selects no columns');
    this.items = items;
    this.names = items.map((item) => nameOf(item, input));
    this.#input = input;
    this.#aliases = positionsOf(items.map(({ alias }) => alias?.toLowerCase()));
    this.#exactAliases = positionsOf(items.map(({ alias }) => alias));
    this.#unnamed = positionsOf(items.map(({ alias, text }) => (alias === undefined ? text : undefined)));
  }

  /** The position of the item that has this alias: the last, if several do. */
  findAlias(node: Node, visible: number): number | undefined {
    if (node.kind !== 'name' || node.parts.length > 1) return undefined;
    const name = node.parts[0]!;
    return (
      lastBelow(visible, this.#exactAliases.get(name)) ??
      lastBelow(visible, this.#aliases.get(name.toLowerCase()))
    );
  }

  /** The same, for a name that is not also a column's: a column comes first. */
  #resolveAlias(node: Node, visible: number): number | undefined {
    return node.kind === 'name' && !this.#input.find(node) ? this.findAlias(node, visible) : undefined;
  }

  /** The item that a lone name stands for in ORDER BY, where results come before the input's columns. */
  findResult(node: Node): number | undefined {
    if (node.kind !== 'name' || node.parts.length > 1) return undefined;
    const name = node.parts[0]!;
    const alias = this.findAlias(node, this.items.length);
    if (alias !== undefined && this.items[alias]!.alias === name) return alias;
    return this.#unnamed.get(name)?.[0] ?? alias;
  }

  /** The item that a whole number stands for in GROUP BY or ORDER BY. */
  findPosition(node: Node, clause: string): number | undefined {
    if (node.kind !== 'number' || !/^-?\d+$/.test(node.text)) return undefined;
    const position = Number(node.text);
    if (position >= 1 && position <= this.items.length) return position - 1;
    throw errorAt(node.at, 'invalid_query', `A position in ${clause} must be from 1 to ${this.items.length}`);
  }

  contentsOf(node: Node, visible: number, depth = 0): Contents {
    if (depth > MAX_DEPTH) throw tooDeep(node.at);
    if (!this.#contents.has(node)) {
      const alias = this.#resolveAlias(node, visible);
      const parts =
        alias === undefined
          ? operandsOf(node).map((operand) => this.contentsOf(operand, visible, depth + 1))
          : [this.contentsOf(this.items[alias]!.node, alias, depth + 1)];
      this.#contents.set(node, {
        aggregate: isGroupCall(node) || parts.some(({ aggregate }) => aggregate),
        column: (isName(node) && alias === undefined) || parts.some(({ column }) => column),
      });
    }
    return this.#contents.get(node)!;
  }

  unknown(node: NodeOf<'name'>, visible: number): Error {
    if (this.findAlias(node, this.items.length) !== undefined) {
      return errorAt(
        node.at,
        'unknown_column',
        'This name is no column, and as an alias it is defined too late: define it first',
      );
    }
    return this.#input.unknown(
      node,
      this.items.slice(0, visible).flatMap(({ alias }) => alias ?? []),
    );
  }
}

function nameOf({ alias, node, text }: Item, input: Input): string {
  return alias ?? (isName(node) ? input.find(node)?.names.at(-1) : undefined) ?? text;
}

/** The last of the ascending positions that is below `limit`. */
function lastBelow(limit: number, positions: readonly number[] = []): number | undefined {
  let [low, high] = [0, positions.length];
  while (low < high) {
    const middle = (low + high) >> 1;
    if (positions[middle]! < limit) low = middle + 1;
    else high = middle;
  }
  return positions[low - 1];
}
