import { errorAt } from '../place.ts';
import type { Expression } from '../plan.ts';
import type { NodeOf } from '../syntax/tree.ts';
import type { Input } from './input.ts';
import { Scope } from './scope.ts';
import type { SelectList } from './select-list.ts';
import type { Shapes } from './shapes.ts';

/** Binds what is computed for each row: the filter, the keys and the arguments of aggregates. */
export class RowScope extends Scope {
  readonly #input: Input;
  readonly #list: SelectList;

  constructor(input: Input, list: SelectList, shapes: Shapes) {
    super(shapes);
    this.#input = input;
    this.#list = list;
  }

  protected override bindName(node: NodeOf<'name' | 'path'>, visible: number): Expression {
    const found = this.#input.find(node);
    if (found) return this.#input.read(found, node.at);
    const alias = this.#list.findAlias(node, visible);
    if (alias === undefined) throw this.#list.unknown(node as NodeOf<'name'>, visible);
    return this.bind(this.#list.items[alias]!.node, alias);
  }

  protected override bindGroupCall({ at, name }: NodeOf<'call'>): never {
    const detail = `${name} is computed for a group, so it cannot be in WHERE, in a key or in another aggregate`;
    throw errorAt(at, 'invalid_query', `${detail}. To filter groups, use HAVING`);
  }
}
