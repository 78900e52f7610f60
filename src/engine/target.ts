import { SwissaggError } from '../core/errors.ts';
import { parseChoice, parseCount } from '../core/query.ts';
import { EMIT_CHOICES, type Emit, MOST_BUCKETS } from '../core/states.ts';
import type { Plan } from '../sql/plan.ts';
import type { BoundQuery } from './bound-query.ts';
import { type Part, rowsIn } from './result.ts';
import { withSortColumns } from './rewrites.ts';
import { type Extent, writeHeader } from './states/header.ts';
import type { WrittenBatch } from './written.ts';

/** What a request is to write. */
export interface Target {
  readonly emit: Emit;
  readonly buckets?: number;
}

export function targetOf(emit: unknown, buckets: unknown): Target {
  const target = { emit: parseChoice('emit', emit, EMIT_CHOICES) };
  if (buckets === undefined) return target;
  if (emit !== 'state')
    throw new SwissaggError('invalid_option', 'Only a state has buckets. Add emit=state.');
  return { ...target, buckets: parseCount('buckets', buckets, 1, MOST_BUCKETS) };
}

/** The Arrow streams that finished batches go out as, with their metadata. */
export function partsOf(
  { emit, buckets }: Target,
  bound: BoundQuery,
  { rows, span }: Extent,
  batches: readonly WrittenBatch[],
): Part[] {
  if (emit === 'rows') return [{ batches }];
  if (emit === 'bucket') return [{ batches, metadata: leftToDo(bound.plan) }];
  const { origin } = bound;
  const states = buckets === undefined || batches.length === 0 ? [batches] : batches.map((batch) => [batch]);
  return states.map((batches, position) => {
    const checksum = batches.reduce((sum, batch) => sum + batch.checksum, 0n);
    const bucket = buckets === undefined ? undefined : { index: batches[0]?.bucket ?? 0, count: buckets };
    const counts = { rows: position === 0 ? rows : 0, span, groups: rowsIn(batches) };
    return {
      batches,
      bucket: bucket?.index,
      metadata: writeHeader({ ...origin, ...counts, checksum, bucket }),
    };
  });
}

/** What the caller must still do to the rows of all buckets together. */
function leftToDo(plan: Plan): Map<string, string> {
  const { positions } = withSortColumns(plan);
  const order = plan.order.map(({ descending, nullsFirst }, i) => ({
    column: positions[i],
    descending,
    nullsFirst,
  }));
  const { limit, offset, distinct = false } = plan;
  return new Map([
    ['swissagg.finish', JSON.stringify({ columns: plan.outputs.length, distinct, order, limit, offset })],
  ]);
}
