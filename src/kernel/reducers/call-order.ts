import type { Direction } from '../../sql/plan.ts';
import { block, type I32, type I64, i32, variable, when } from '../../wasm/index.ts';
import { isEqual, isLess } from '../values/compare.ts';
import type { SqlValue } from '../values/value.ts';

/** Where a row stands under the ORDER BY inside an aggregate's call. */
export interface Place {
  /** One for each term. */
  readonly ranks: readonly SqlValue[];
  readonly row: I64;
}

/** Ties keep the order of the input. */
export function precedes(order: readonly Direction[], first: Place, second: Place): I32 {
  const isEarlier = first.row.lt(second.row);
  if (order.length === 0) return isEarlier;
  const result = variable(isEarlier);
  block((done) => {
    const decideIf = (differs: I32, answer: () => I32): void =>
      when(differs, () => {
        result.set(answer());
        done();
      });
    for (const [term, { descending, nullsFirst }] of order.entries()) {
      const [a, b] = [first.ranks[term]!, second.ranks[term]!];
      const [aIsNull, bIsNull] = [a.isNull ?? i32(0), b.isNull ?? i32(0)];
      decideIf(aIsNull.ne(bIsNull), () => (nullsFirst ? aIsNull : bIsNull));
      when(aIsNull.not(), () =>
        decideIf(isEqual(a, b).not(), () => (descending ? isLess(b, a) : isLess(a, b))),
      );
    }
  });
  return result.get();
}
