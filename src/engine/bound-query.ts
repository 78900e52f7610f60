import type { Query } from '../core/query.ts';
import type { Field, InputField } from '../core/schema.ts';
import { typeName } from '../core/types.ts';
import { Accumulators } from '../kernel/groups/accumulators.ts';
import { StateColumns } from '../kernel/states/columns.ts';
import type { Found } from '../sql/binding/input.ts';
import { bindQuery } from '../sql/index.ts';
import type { Plan } from '../sql/plan.ts';
import { signatureOf } from '../sql/walk.ts';
import { badState, type Origin } from './states/header.ts';
import { storeFields } from './states/input-types.ts';

let lastId = 0;

/** A query and its plan for one schema, with all that states say about it. */
export class BoundQuery {
  readonly id: number = ++lastId;
  readonly query: Query;
  readonly inputFields: readonly InputField[];
  readonly plan: Plan;
  /** The columns that binding depends on. The plan may read fewer. */
  readonly reached: readonly Found[];
  private cachedOrigin: Origin | undefined;
  private cachedStateFields: readonly Field[] | undefined;

  constructor(query: Query, inputFields: readonly InputField[]) {
    this.query = structuredClone(query);
    this.inputFields = inputFields;
    ({ plan: this.plan, reached: this.reached } = bindQuery(query, inputFields));
  }

  get stateFields(): readonly Field[] {
    this.cachedStateFields ??= new StateColumns(new Accumulators(this.plan.aggregates)).fieldsFor(this.plan);
    return this.cachedStateFields;
  }

  get origin(): Origin {
    this.cachedOrigin ??= {
      query: JSON.stringify(this.query),
      input: JSON.stringify(
        storeFields(
          this.inputFields,
          this.reached.map(({ path }) => path),
        ),
      ),
    };
    return this.cachedOrigin;
  }

  /** Refuses a state that would not merge with this query's. Where columns stood in the input does not matter. */
  expectSame(other: BoundQuery): void {
    if (other === this || meaningOf(other.plan) === meaningOf(this.plan)) return;
    const [own, others] = [this.origin.query, other.origin.query];
    if (own !== others) throw badState(`A state is of another query: ${others}, not ${own}.`);
    const types = ({ columns }: Plan): string =>
      columns.map(({ name, type }) => `${name} ${typeName(type)}`).join(', ');
    throw badState(`A state is of other input types: (${types(other.plan)}), not (${types(this.plan)}).`);
  }
}

function meaningOf(plan: Plan): string {
  return signatureOf({ ...plan, columns: plan.columns.map(({ name, type }) => [name, type]) });
}
