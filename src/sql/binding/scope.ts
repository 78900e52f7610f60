import { BOOLEAN, NULL } from '../../core/types.ts';
import { AGGREGATE_FUNCTIONS } from '../aggregates.ts';
import { MAX_DEPTH, MAX_TERMS, tooDeep, tooManyTerms } from '../limits.ts';
import { abridge, errorAt, locate, unsupported } from '../place.ts';
import type { Expression } from '../plan.ts';
import type { Node, NodeOf } from '../syntax/tree.ts';
import {
  asCondition,
  intervalLiteral,
  numberLiteral,
  SCALAR_FUNCTIONS,
  stringLiteral,
  typeCall,
  typeCase,
  typeCast,
} from '../typing/index.ts';
import type { Shapes } from './shapes.ts';
import { closeNames } from './suggestions.ts';

const SCALARS: ReadonlySet<string> = new Set(SCALAR_FUNCTIONS);
const AGGREGATES: ReadonlySet<string> = new Set(AGGREGATE_FUNCTIONS);
const GROUPING_FUNCTIONS: ReadonlySet<string> = new Set(['grouping', 'grouping_id']);

export function isGroupingCall(node: Node): boolean {
  return node.kind === 'call' && GROUPING_FUNCTIONS.has(node.name);
}

/** Whether the node is a call that has a value for a group and none for a row. */
export function isGroupCall(node: Node): boolean {
  return node.kind === 'call' && (AGGREGATES.has(node.name) || isGroupingCall(node));
}

/** Checks that a key or a result can hold the expression's values. */
export function storable(expression: Expression, { at }: Node): Expression {
  if (expression.type.kind !== 'interval') return expression;
  throw unsupported(at, 'An interval as a key or a result', 'add it to a date or a timestamp');
}

/**
 * Gives syntax its types. Subclasses say what names and aggregates mean: for a row, or for a group.
 * Throughout, `visible` is the number of select items whose aliases the node may use.
 */
export abstract class Scope {
  protected readonly shapes: Shapes;
  /** Aliases and `CASE x WHEN` share nodes, and each is bound once. */
  readonly #bound = new Map<Node, Expression>();
  #depth = 0;

  constructor(shapes: Shapes) {
    this.shapes = shapes;
  }

  bind(node: Node, visible: number): Expression {
    const known = this.#bound.get(node);
    if (known) return known;
    if (this.#depth === MAX_DEPTH) throw tooDeep(node.at);

    this.#depth++;
    try {
      const expression = this.recognize?.(node, visible) ?? this.#compose(node, visible);
      const { terms, depth } = this.shapes.of(expression);
      if (depth > MAX_DEPTH) throw tooDeep(node.at);
      if (Math.max(terms, this.shapes.size) > MAX_TERMS) throw tooManyTerms(node.at);
      this.#bound.set(node, expression);
      return expression;
    } finally {
      this.#depth--;
    }
  }

  bindCondition(node: Node, visible: number): Expression {
    const expression = this.bind(node, visible);
    return locate(node.at, () => asCondition(expression));
  }

  /** The meaning of a node that this scope takes as a whole. */
  protected recognize?(node: Node, visible: number): Expression | undefined;

  protected abstract bindName(node: NodeOf<'name' | 'path'>, visible: number): Expression;

  protected abstract bindGroupCall(node: NodeOf<'call'>, visible: number): Expression;

  #compose(node: Node, visible: number): Expression {
    switch (node.kind) {
      case 'name':
      case 'path':
        return this.bindName(node, visible);
      case 'constant':
        return { kind: 'literal', type: node.value === null ? NULL : BOOLEAN, value: node.value };
      case 'number':
        return locate(node.at, () => numberLiteral(node.text));
      case 'string':
        return locate(node.at, () => stringLiteral(node.text));
      case 'interval':
        return locate(node.at, () => intervalLiteral(node.text));
      case 'operator':
        return this.#apply(node, visible);
      case 'call':
        if (isGroupCall(node)) return this.bindGroupCall(node, visible);
        checkScalarCall(node);
        return this.#apply(node, visible);
      case 'cast': {
        const operand = this.bind(node.operand, visible);
        return locate(node.at, () => typeCast(operand, node.type, node.orNull));
      }
      case 'case': {
        const branches = node.branches.map(({ when, result }) => ({
          when: this.bindCondition(when, visible),
          result: this.bind(result, visible),
        }));
        const otherwise = node.otherwise && this.bind(node.otherwise, visible);
        return locate(node.at, () => typeCase(branches, otherwise));
      }
    }
  }

  #apply(node: NodeOf<'operator' | 'call'>, visible: number): Expression {
    const args = node.args.map((arg) => this.bind(arg, visible));
    return locate(node.at, () => typeCall(node.name, args));
  }
}

function checkScalarCall({ name, at, distinct, filter, order }: NodeOf<'call'>): void {
  if (name === 'rollup' || name === 'cube') {
    throw unsupported(at, `${name.toUpperCase()} in this place`, 'it belongs in the GROUP BY of a SQL query');
  }
  if (!SCALARS.has(name)) {
    const close = closeNames(name, [...AGGREGATES, ...SCALARS, ...GROUPING_FUNCTIONS]);
    const remedy = close.length > 0 ? `Close names: ${close.join(', ')}` : 'docs/sql.md lists the functions';
    throw errorAt(at, 'unknown_function', `There is no function ${abridge(name)}. ${remedy}`);
  }
  if (distinct || filter || order) {
    throw errorAt(
      at,
      'invalid_query',
      `${name} is not an aggregate, so it takes no DISTINCT, FILTER or ORDER BY`,
    );
  }
}
