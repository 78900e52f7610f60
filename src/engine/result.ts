import type { Field } from '../core/schema.ts';
import type { DataType } from '../core/types.ts';
import type { ResultBatch, ResultColumn } from '../core/vectors.ts';
import type { Arena } from '../memory/arena.ts';
import type { Plan } from '../sql/plan.ts';
import type { Result, Statistics } from './api.ts';
import { valueBytes, type WrittenBatch, type WrittenVector } from './lane/output.ts';
import type { Session } from './session.ts';

/** Written batches, which keep their session open until they are released. */
export class ArenaResult implements Result {
  readonly fields: readonly Field[];
  readonly plan: Plan;
  readonly rows: number;
  readonly statistics: Statistics;
  private readonly session: Session;
  private readonly written: WrittenBatch[];

  constructor(
    session: Session,
    { fields, plan }: Pick<Result, 'fields' | 'plan'>,
    written: WrittenBatch[],
    statistics: Statistics,
  ) {
    this.session = session;
    this.fields = fields;
    this.plan = plan;
    this.written = written;
    this.statistics = statistics;
    this.rows = written.reduce((sum, { rows }) => sum + rows, 0);
  }

  *batches(): Iterable<ResultBatch> {
    const { lease } = this.session;
    for (const batch of this.written) {
      this.session.throwIfStopped();
      const columns = batch.vectors.map((vector, i) => columnOf(lease.arena, this.fields[i]!.type, vector));
      yield { rows: batch.rows, columns };
    }
  }

  release(): void {
    this.session.close();
  }
}

function columnOf(arena: Arena, type: DataType, vector: WrittenVector): ResultColumn {
  const { length, nullCount, data, items } = vector;
  return {
    length,
    nullCount,
    validity: arena.slice(vector.validity, nullCount === 0 ? 0 : Math.ceil(length / 8)),
    values: arena.slice(vector.values, valueBytes(type, length)),
    data: data && arena.slice(data.address, data.length),
    items: items && type.kind === 'list' ? columnOf(arena, type.item, items) : undefined,
  };
}
