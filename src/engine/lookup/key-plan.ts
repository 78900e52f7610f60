import { SwissaggError } from '../../core/errors.ts';
import type { InputField } from '../../core/schema.ts';
import type { Plan } from '../../sql/plan.ts';
import type { BoundQuery } from '../bound-query.ts';
import { overStates } from '../rewrites.ts';
import { conform } from '../states/conform.ts';

/** The query's plan, reading its keys from columns named as in its states, and the grouping set with all keys. */
export function keyPlan(
  query: BoundQuery,
  fields: readonly InputField[],
  parsesText: boolean,
): { plan: Plan; set: number } {
  const { plan, stateFields } = query;
  const set = plan.groupingSets?.findIndex(({ length }) => length === plan.keys.length) ?? 0;
  if (set < 0)
    throw new SwissaggError('invalid_query', 'A lookup needs a grouping set that has all the keys.');
  const exact = overKeys(query);
  const { columns, keys } = conform({ ...exact, aggregates: [] }, stateFields, fields, parsesText).plan;
  return { plan: { ...exact, columns, keys }, set };
}

/** The query's plan, reading the key columns of its states. */
export function overKeys({ plan, stateFields }: BoundQuery): Plan {
  return overStates(plan, stateFields.slice(0, plan.keys.length));
}
