import type { Aggregate } from '../../sql/plan.ts';
import { bitwise } from './bitwise.ts';
import { count, countIf } from './count.ts';
import { argumentAt, extremeOf } from './extremes.ts';
import { anyValue, first, last } from './positional.ts';
import { median, quantileCont, quantileDisc } from './quantiles.ts';
import type { AggregateFunction, Implementation } from './reducer.ts';
import { avg, product, sum } from './sum.ts';

const FUNCTIONS: Readonly<Record<string, AggregateFunction>> = {
  count,
  count_if: countIf,
  sum,
  avg,
  product,
  min: ({ type }) => extremeOf('min', type),
  max: ({ type }) => extremeOf('max', type),
  bool_and: bitwise('and'),
  bool_or: bitwise('or'),
  bit_and: bitwise('and'),
  bit_or: bitwise('or'),
  bit_xor: bitwise('xor'),
  first,
  last,
  any_value: anyValue,
  arg_min: argumentAt('min'),
  arg_max: argumentAt('max'),
  median,
  quantile_cont: quantileCont,
  quantile_disc: quantileDisc,
};

export function implement(aggregate: Aggregate): Implementation {
  return FUNCTIONS[aggregate.name]!(aggregate);
}
