import { SwissaggError } from '../../core/errors.ts';
import type { Tuning } from '../../core/query.ts';
import { BOOLEAN } from '../../core/types.ts';
import type { Batch } from '../../core/vectors.ts';
import type { Expression, Plan } from '../../sql/plan.ts';
import { everyColumn } from '../../sql/walk.ts';
import { PreparedQuery } from '../prepared.ts';
import type { QueryCache } from '../query-cache.ts';
import type { Session } from '../session.ts';
import { ResidentTable, residentSpec } from './resident.ts';

/** Adds the column `is_rest`, which comes after the aggregates among a group's columns. */
export function withRestColumn(plan: Plan): Plan {
  if (plan.groupingSets) {
    throw new SwissaggError(
      'invalid_option',
      'overflow=rest does not go with ROLLUP, CUBE or GROUPING SETS.',
    );
  }
  const { keys, aggregates } = plan;
  if (keys.length === 0) {
    const never: Expression = { kind: 'literal', type: BOOLEAN, value: false };
    return { ...plan, outputs: [...plan.outputs, { name: 'is_rest', expression: never }] };
  }
  const isRest: Expression = { kind: 'column', type: BOOLEAN, index: keys.length + aggregates.length };
  // A key that follows from other keys is computed from them here, and must not come out as a made-up value.
  const masked = (expression: Expression): Expression => {
    const { type, kind } = expression;
    if (kind === 'column' || !everyColumn(expression, ({ index }) => index < keys.length)) return expression;
    const result: Expression = { kind: 'literal', type, value: null };
    return { kind: 'case', type, branches: [{ when: isRest, result }], otherwise: expression };
  };
  const mask = <T extends { expression: Expression }>(item: T): T => ({
    ...item,
    expression: masked(item.expression),
  });
  return {
    ...plan,
    outputs: [...plan.outputs.map(mask), { name: 'is_rest', expression: isRest }],
    order: plan.order.map(mask),
  };
}

/** Admits keys in input order, on one thread, until there are `most`. From then on all lanes probe its table. */
export class Admission {
  private readonly table: ResidentTable;
  private readonly most: number;
  private isFull = false;

  constructor(session: Session, queries: QueryCache, query: PreparedQuery, tuning: Tuning, most: number) {
    const keysOnly = queries.prepare([query.id, 'admission'], () => {
      const { plan, layouts } = query.recipe;
      const { columns, filter, keys } = plan;
      const bare = { columns, filter, keys, aggregates: [], outputs: [], order: [] };
      return new PreparedQuery({ plan: bare, layouts, reads: 'rows', writes: 'rows', role: 'resident' });
    });
    this.table = new ResidentTable(session, residentSpec(queries, keysOnly, tuning), tuning);
    this.most = most;
  }

  /** The table that the batch's keys must be looked up in, or 0 if all of them were admitted. */
  async admit(batch: Batch): Promise<number> {
    this.isFull ||= await this.table.add(batch, { firstRow: 0 }, this.most);
    return this.isFull ? this.table.address : 0;
  }
}
