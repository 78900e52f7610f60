import type { Aggregate, Expression } from '../../sql/plan.ts';
import { signatureOf } from '../../sql/walk.ts';
import { asFilter } from '../expressions/evaluate.ts';
import type { Passes } from '../reducers/passes/passes.ts';
import type { Implementation, Reducer } from '../reducers/reducer.ts';
import { implement } from '../reducers/registry.ts';

/** One state that each group keeps, for one aggregate or several. Numbers are positions in `inputs`. */
export interface Accumulator {
  readonly reducer: Reducer;
  readonly args: readonly number[];
  readonly filter: number | undefined;
}

/** What a plan's aggregates need of each row and each group, with nothing computed or kept twice. */
export class Accumulators {
  readonly inputs: Expression[] = [];
  readonly all: Accumulator[] = [];
  /** For each aggregate, how to finish it and from which accumulator. */
  readonly aggregates: readonly { readonly implementation: Implementation; readonly accumulator: number }[];
  private readonly positions = new Map<string, number>();
  private readonly valued = new Set<number>();

  constructor(aggregates: readonly Aggregate[], passes?: Passes) {
    this.aggregates = aggregates.map((aggregate) => {
      const usual = implement(aggregate);
      const implementation = (passes && usual.inPasses?.(passes)) ?? usual;
      const { reducer } = implementation;
      const filter = aggregate.filter && this.input(asFilter(aggregate.filter));
      const args = aggregate.args.map((arg) => this.input(guarded(arg, aggregate.filter)));
      if (filter !== undefined) this.valued.add(filter);
      if (Object.keys(reducer.fields).length > 0) for (const arg of args) this.valued.add(arg);
      const accumulator = this.place(this.all, { reducer, args, filter }, [reducer.name, args, filter]);
      return { implementation, accumulator };
    });
  }

  get ordered(): boolean {
    return this.all.some(({ reducer }) => reducer.ordered);
  }

  get keepsValues(): boolean {
    return this.all.some(({ reducer }) => reducer.keepsValues);
  }

  /** Whether anything reads more of an input than its null flag. */
  needsValue(input: number): boolean {
    return this.valued.has(input);
  }

  private input(expression: Expression): number {
    return this.place(this.inputs, expression, expression);
  }

  /** The item's position in the list, to which it is added unless one with that identity is there. */
  private place<T>(list: T[], item: T, identity: object): number {
    const signature = signatureOf(identity);
    if (!this.positions.has(signature)) this.positions.set(signature, list.push(item) - 1);
    return this.positions.get(signature)!;
  }
}

/** A row that FILTER rules out must raise no error. */
function guarded(arg: Expression, filter: Expression | undefined): Expression {
  if (filter === undefined || arg.kind === 'column' || arg.kind === 'literal') return arg;
  const { type } = arg;
  return {
    kind: 'case',
    type,
    branches: [{ when: filter, result: arg }],
    otherwise: { kind: 'literal', type, value: null },
  };
}
