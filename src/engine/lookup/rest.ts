import { SwissaggError } from '../../core/errors.ts';
import type { Tuning } from '../../core/query.ts';
import { BOOLEAN } from '../../core/types.ts';
import type { Batch } from '../../core/vectors.ts';
import type { Expression, Plan } from '../../sql/plan.ts';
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
  const expression: Expression =
    plan.keys.length === 0
      ? { kind: 'literal', type: BOOLEAN, value: false }
      : { kind: 'column', type: BOOLEAN, index: plan.keys.length + plan.aggregates.length };
  return { ...plan, outputs: [...plan.outputs, { name: 'is_rest', expression }] };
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
