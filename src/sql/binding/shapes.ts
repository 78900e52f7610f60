import { typeName } from '../../core/types.ts';
import type { Expression, Literal } from '../plan.ts';
import { childrenOf } from '../walk.ts';

interface Shape {
  /** Equal expressions have equal ids. */
  readonly id: number;
  /** Of the tree written out, however many of its parts are shared. */
  readonly terms: number;
  readonly depth: number;
}

/** An alias can repeat a long string too. */
const LITERAL_LENGTH_PER_TERM = 64;

/** Compares and measures expressions, looking at each object once. */
export class Shapes {
  readonly #shapes = new Map<Expression, Shape>();
  readonly #ids = new Map<string, number>();

  /** How many objects it has looked at. */
  get size(): number {
    return this.#shapes.size;
  }

  of(expression: Expression): Shape {
    const known = this.#shapes.get(expression);
    if (known) return known;

    let signature = `${expression.kind} ${typeName(expression.type)} ${labelOf(expression)}`;
    let terms = expression.kind === 'literal' ? Math.ceil(signature.length / LITERAL_LENGTH_PER_TERM) : 1;
    let depth = 1;
    for (const child of childrenOf(expression)) {
      const shape = this.of(child);
      signature += ` ${shape.id}`;
      terms += shape.terms;
      // An implicit cast must not halve the depth that a query may have.
      depth = Math.max(depth, shape.depth + (expression.kind === 'cast' && child.kind !== 'cast' ? 0 : 1));
    }
    if (!this.#ids.has(signature)) this.#ids.set(signature, this.#ids.size);
    const shape = { id: this.#ids.get(signature)!, terms, depth };
    this.#shapes.set(expression, shape);
    return shape;
  }
}

function labelOf(expression: Expression): string {
  switch (expression.kind) {
    case 'literal':
      return labelOfValue(expression.value);
    case 'column':
      return String(expression.index);
    case 'call':
      return expression.name;
    case 'cast':
      return String(expression.orNull);
    case 'case':
      return '';
  }
}

function labelOfValue(value: Literal['value']): string {
  if (typeof value === 'string') return `'${value}`;
  if (Object.is(value, -0)) return '-0';
  if (value === null || typeof value !== 'object' || value instanceof Uint8Array) return String(value);
  return `${value.months} ${value.days} ${value.nanoseconds}`;
}
