import type { Field } from '../core/schema.ts';
import type { KernelSpec } from '../kernel/blueprint.ts';
import type { Shape } from '../kernel/shape.ts';
import type { Expression, Plan } from '../sql/plan.ts';
import { subexpressions } from '../sql/walk.ts';

/** A regular expression spends about as long on a byte as this many expressions do on a row. */
const REGEX_WORK = 32;
/** Generating an expression's code takes about as long as running it on this many rows. */
const GENERATION_WORK = 2000;

const LIGHT_EXPRESSIONS = 32;

let lastId = 0;

/** The part of a kernel spec that does not depend on the data or the options. */
export type Recipe = Pick<KernelSpec, 'plan' | 'layouts' | 'reads' | 'writes' | 'role' | 'fingerprinted'>;

/** A recipe, with what is worth working out only once. */
export class PreparedQuery {
  readonly id: number = ++lastId;
  readonly recipe: Recipe;
  /** The columns that it writes. */
  readonly fields: readonly Field[];
  readonly narrowestShape: Shape;
  /** Its loops do so little for a row that their own upkeep counts. */
  readonly isLight: boolean;
  private readonly expressions: number;
  private readonly regexes: number;

  /** Without `fields` it writes the plan's outputs. */
  constructor(recipe: Recipe, fields?: readonly Field[]) {
    const { plan, layouts, reads } = recipe;
    this.recipe = recipe;
    this.fields = fields ?? plan.outputs.map(({ name, expression }) => ({ name, type: expression.type }));
    this.narrowestShape = {
      manyRows: reads === 'states',
      columns: layouts.map(() => ({ nullRows: false, nullEntries: false, longest: 0 })),
    };
    const parts = expressionsIn(plan);
    this.expressions = parts.length;
    this.isLight = reads === 'rows' && parts.length <= LIGHT_EXPRESSIONS;
    this.regexes = parts.filter((part) => part.kind === 'call' && part.name.startsWith('regexp')).length;
  }

  /** A rough cost of this much input, in rows times expressions. */
  workFor(rows: number, bytes: number): number {
    const sets = this.recipe.plan.groupingSets?.length ?? 1;
    const perSet = rows * this.expressions + bytes * (this.regexes * REGEX_WORK + 1 / 8);
    return sets * perSet + this.expressions * GENERATION_WORK;
  }
}

function expressionsIn({ filter, keys, aggregates, having, outputs, order }: Plan): Expression[] {
  const roots = [
    filter,
    ...keys,
    ...aggregates.flatMap((aggregate) => [aggregate.filter, ...aggregate.args]),
    having,
    ...[...outputs, ...order].map(({ expression }) => expression),
  ];
  return roots.flatMap((root) => (root ? subexpressions(root) : []));
}
