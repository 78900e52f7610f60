import { SwissaggError } from '../core/errors.ts';
import type { ParsedOptions, Query } from '../core/query.ts';
import type { Batch, ColumnLayout } from '../core/vectors.ts';
import type { Plan } from '../sql/plan.ts';
import { Aggregation } from './aggregation/aggregation.ts';
import type { Emit, Result } from './api.ts';
import type { BoundQuery } from './bound-query.ts';
import type { Source } from './input/source.ts';
import { Admission, withRestColumn } from './lookup/rest.ts';
import { PreparedQuery, type Recipe } from './prepared.ts';
import type { QueryCache } from './query-cache.ts';
import { ArenaResult, type Part, rowsIn } from './result.ts';
import { distinctRows, overStates, unordered, withSortColumns } from './rewrites.ts';
import type { Session } from './session.ts';
import { writeHeader } from './states/header.ts';
import { StateReader } from './states/reader.ts';
import { freeBatch, loadBatch, type WrittenBatch } from './written.ts';

export interface Target {
  readonly emit: Emit;
  readonly buckets?: number;
}

/** One request, from its source to its result, which takes the session over. */
export class Execution {
  private readonly session: Session;
  private readonly queries: QueryCache;
  private readonly options: ParsedOptions;
  private readonly target: Target;
  private readonly timings: Record<string, number> = {};
  private phaseStart = performance.now();

  constructor(session: Session, queries: QueryCache, options: ParsedOptions, target: Target) {
    this.session = session;
    this.queries = queries;
    this.options = options;
    this.target = target;
  }

  async aggregate(source: Source, query: Query): Promise<Result> {
    const bound = this.queries.bind(query, source.fields);
    const paths = bound.plan.columns.map(({ path }) => path);
    const layouts = paths.map((path) => source.layoutOf(path));
    const aggregation = this.start(bound, 'rows', layouts);
    const { session, queries, options } = this;
    const { query: prepared } = aggregation;
    const admission =
      prepared.recipe.role && new Admission(session, queries, prepared, options, options.max_groups!);
    for await (const batch of source.batches(paths)) {
      await aggregation.push(
        batch,
        admission && { firstRow: aggregation.rows, admitted: await admission.admit(batch) },
      );
    }
    await aggregation.drain();
    return this.finish(aggregation, bound, aggregation.rows);
  }

  async merge(source: Source): Promise<Result> {
    const states = new StateReader(source, this.queries);
    const aggregation = this.start(states.query, 'states', states.layouts);
    for await (const [batch, place] of states.batches()) await aggregation.push(batch, place);
    await aggregation.drain();
    states.verify(aggregation.checksum);
    return this.finish(aggregation, states.query, states.rows);
  }

  private get keepsRest(): boolean {
    return this.options.overflow === 'rest';
  }

  private planOf({ plan }: BoundQuery): Plan {
    return this.keepsRest ? withRestColumn(plan) : plan;
  }

  private start(bound: BoundQuery, reads: Recipe['reads'], layouts: readonly ColumnLayout[]): Aggregation {
    const { emit, buckets } = this.target;
    const writes = emit !== 'state' ? 'rows' : buckets === undefined ? 'state' : 'buckets';
    if (this.keepsRest && (reads === 'states' || emit === 'state')) {
      throw new SwissaggError(
        'invalid_option',
        'A query with overflow=rest has no state. Leave the option out.',
      );
    }
    const role = this.keepsRest && bound.plan.keys.length > 0 ? 'rest' : undefined;
    const prepared = this.queries.prepare([bound.id, reads, emit, writes, this.keepsRest, layouts], () => {
      let plan = reads === 'states' ? overStates(bound.plan, bound.stateFields) : this.planOf(bound);
      if (emit === 'bucket') plan = withSortColumns(plan).plan;
      if (emit !== 'rows' || plan.distinct) plan = unordered(plan);
      return new PreparedQuery(
        { plan, layouts, reads, writes, role },
        emit === 'state' ? bound.stateFields : undefined,
      );
    });
    return new Aggregation(this.session, this.queries, prepared, this.options);
  }

  private async finish(aggregation: Aggregation, bound: BoundQuery, rows: number): Promise<Result> {
    const { session, target } = this;
    this.endPhase('partial');
    let { groups, batches } = await aggregation.finish(target.buckets, (phase) => this.endPhase(phase));
    if (!this.keepsRest && groups > (this.options.max_groups ?? Infinity))
      throw tooManyGroups(this.options.max_groups!);
    if (bound.plan.distinct && target.emit === 'rows') batches = await this.distinct(bound, batches);
    const { keyModes, strategies } = aggregation;
    const { timings } = this;
    const { spilledBytes, lease } = session;
    const statistics = {
      rows,
      groups,
      keyModes,
      strategies,
      peakBytes: lease.peakBytes,
      spilledBytes,
      timings,
    };
    const { fields } = aggregation.query;
    return new ArenaResult(
      session,
      { fields, plan: bound.plan, statistics },
      this.parts(bound, rows, batches),
    );
  }

  private async distinct(bound: BoundQuery, written: readonly WrittenBatch[]): Promise<WrittenBatch[]> {
    const { session } = this;
    const prepared = this.queries.prepare([bound.id, 'distinct', this.keepsRest], () => {
      const plan = distinctRows(this.planOf(bound));
      const layouts = plan.columns.map(({ type }) => ({ type }));
      return new PreparedQuery({ plan, layouts, reads: 'rows', writes: 'rows' });
    });
    const types = prepared.fields.map(({ type }) => type);
    const aggregation = new Aggregation(session, this.queries, prepared, this.options);
    for (const stored of written) {
      const batch = stored.extent ? loadBatch(session.lease, session.spillFile(), types, stored) : stored;
      const bytes = batch.vectors.reduce((sum, { data }) => sum + 8 * batch.rows + (data?.length ?? 0), 0);
      const release: Batch['release'] = () => freeBatch(session.lease, types, batch);
      await aggregation.push({ ...batch, bytes, release });
    }
    await aggregation.drain();
    const { batches } = await aggregation.finish(undefined, () => {});
    this.endPhase('distinct');
    return batches;
  }

  private parts(bound: BoundQuery, rows: number, batches: readonly WrittenBatch[]): Part[] {
    const { emit, buckets } = this.target;
    if (emit === 'rows') return [{ batches }];
    if (emit === 'bucket') return [{ batches, metadata: leftToDo(bound.plan) }];
    const { origin } = bound;
    const state = (batches: readonly WrittenBatch[], index?: number): Part => {
      const checksum = batches.reduce((sum, batch) => sum + batch.checksum, 0n);
      const bucket = index === undefined ? undefined : { index, count: buckets! };
      return {
        batches,
        bucket: index,
        metadata: writeHeader({ ...origin, rows, groups: rowsIn(batches), checksum, bucket }),
      };
    };
    if (buckets === undefined) return [state(batches)];
    return batches.length === 0 ? [state([], 0)] : batches.map((batch) => state([batch], batch.bucket));
  }

  private endPhase(name: string): void {
    const now = performance.now();
    this.timings[name] = now - this.phaseStart;
    this.phaseStart = now;
  }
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

function tooManyGroups(most: number): SwissaggError {
  return new SwissaggError(
    'too_many_groups',
    `There are more than ${most} groups. Raise max_groups, or set overflow=rest.`,
  );
}
