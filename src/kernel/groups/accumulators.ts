import { isDeepStrictEqual } from 'node:util';
import type { Aggregate, Expression } from '../../sql/plan.ts';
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

  constructor(aggregates: readonly Aggregate[], passes?: Passes) {
    this.aggregates = aggregates.map((aggregate) => {
      const usual = implement(aggregate);
      const implementation = (passes && usual.inPasses?.(passes)) ?? usual;
      const { reducer } = implementation;
      const filter = aggregate.filter && this.input(asFilter(aggregate.filter));
      const args = aggregate.args.map((arg) => this.input(guarded(arg, aggregate.filter)));
      const shared = this.all.findIndex(
        (other) =>
          other.reducer.name === reducer.name &&
          other.filter === filter &&
          isDeepStrictEqual(other.args, args),
      );
      return {
        implementation,
        accumulator: shared >= 0 ? shared : this.all.push({ reducer, args, filter }) - 1,
      };
    });
  }

  get ordered(): boolean {
    return this.all.some(({ reducer }) => reducer.ordered);
  }

  /** Whether anything reads more of an input than its null flag. */
  needsValue(input: number): boolean {
    return this.all.some(
      ({ reducer, args, filter }) =>
        filter === input || (args.includes(input) && Object.keys(reducer.fields).length > 0),
    );
  }

  private input(expression: Expression): number {
    const known = this.inputs.findIndex((other) => isDeepStrictEqual(other, expression));
    return known >= 0 ? known : this.inputs.push(expression) - 1;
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
