import { SwissaggError } from '../../core/errors.ts';
import type { InputField } from '../../core/schema.ts';
import { sameType, typeName } from '../../core/types.ts';
import type { Plan } from '../../sql/plan.ts';
import type { BoundQuery } from '../bound-query.ts';
import { overStates } from '../rewrites.ts';

/** The query's plan, reading its keys from columns named as in its states, and the grouping set with all keys. */
export function keyPlan(
  { plan, stateFields }: BoundQuery,
  fields: readonly InputField[],
): { plan: Plan; set: number } {
  const set = plan.groupingSets?.findIndex(({ length }) => length === plan.keys.length) ?? 0;
  if (set < 0)
    throw new SwissaggError('invalid_query', 'A lookup needs a grouping set that has all the keys.');
  const columns = stateFields.slice(0, plan.keys.length).map(({ name, type }) => {
    const position = fields.findIndex((field) => field.name === name);
    const found = fields[position]?.type;
    if (found === undefined)
      throw new SwissaggError('unknown_column', `The input lacks the key column "${name}".`);
    if (found.kind === 'struct' || found.kind === 'unsupported' || !sameType(found, type)) {
      throw new SwissaggError('type_mismatch', `The key column "${name}" must be of type ${typeName(type)}.`);
    }
    return { name, type, path: [position] };
  });
  return { plan: { ...overStates(plan, stateFields), columns }, set };
}
