import { INT32, INT64 } from '../../core/types.ts';
import type { Column, Expression, Plan } from '../plan.ts';
import { typeCall, typeCase } from '../typing/index.ts';
import { literal } from '../typing/literals.ts';

/** Stands for the position of the group's set, whose index is known once all aggregates are. */
export const SET_COLUMN: Column = { kind: 'column', type: INT32, index: -1 };

/** The value of `grouping(a, b)`: a bit for each key that the group's set leaves out, the last key lowest. */
export function groupingMask(keys: readonly number[], sets: Plan['groupingSets']): Expression {
  if (!sets) return literal(INT64, 0n);
  const setsByMask = new Map<bigint, Expression[]>();
  sets.forEach((set, position) => {
    const mask = keys.reduce((bits, key) => bits * 2n + (set.includes(key) ? 0n : 1n), 0n);
    if (!setsByMask.has(mask)) setsByMask.set(mask, []);
    setsByMask.get(mask)!.push(literal(INT32, BigInt(position)));
  });

  const branches = [...setsByMask].map(([mask, positions]) => ({
    when: typeCall('in', [SET_COLUMN, ...positions]),
    result: literal(INT64, mask),
  }));
  const otherwise = branches.pop()!.result;
  return branches.length > 0 ? typeCase(branches, otherwise) : otherwise;
}
