import type { Aggregate } from '../../sql/plan.ts';
import { count } from './count.ts';
import type { AggregateFunction, Implementation } from './reducer.ts';

const FUNCTIONS: Readonly<Record<string, AggregateFunction>> = { count };

export function implement(aggregate: Aggregate): Implementation {
  return FUNCTIONS[aggregate.name]!(aggregate);
}
