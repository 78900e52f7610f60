import { SwissaggError } from '../core/errors.ts';
import type { ParsedOptions, Query, QueryOptions } from '../core/query.ts';
import type { Batch } from '../core/vectors.ts';
import type { Plan } from '../sql/plan.ts';
import { Aggregation } from './aggregation/aggregation.ts';
import type { Input, Result } from './api.ts';
import type { BoundQuery } from './bound-query.ts';
import type { Source } from './input/source.ts';
import type { Limits } from './limits.ts';
import { Admission, withRestColumn } from './lookup/rest.ts';
import { PreparedQuery, type Recipe } from './prepared.ts';
import type { QueryCache } from './query-cache.ts';
import { ArenaResult } from './result.ts';
import { distinctRows, groupCount, overStates, unordered, withSortColumns } from './rewrites.ts';
import type { Session } from './session.ts';
import { conform } from './states/conform.ts';
import type { Extent } from './states/header.ts';
import type { StateReader } from './states/reader.ts';
import { partsOf, type Target } from './target.ts';
import { inTwoStages } from './two-stages.ts';
import { freeBatch, loadBatch, type WrittenBatch } from './written.ts';

/** What aggregations that outlive a request need of the engine. */
export interface Internals {
  readonly queries: QueryCache;
  readonly limits: Limits;
  execute(
    input: Input,
    options: QueryOptions | undefined,
    target: Target,
    run: (execution: Execution, source: Source) => Promise<Result>,
  ): Promise<Result>;
}

export interface Conforming {
  readonly wantsFingerprint: boolean;
  readonly parsesText: boolean;
}

/** One request, from its source to its result, which takes the session over. */
export class Execution {
  /** Once it has run: equal for equal input, however that was encoded. */
  fingerprint = '';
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
    const { session, queries, options } = this;
    const mayStage =
      this.target.emit === 'rows' && !this.keepsRest && session.claim >= session.limits.stagedBytes;
    const [first, second] = (mayStage && inTwoStages(bound.plan)) || [this.planOf(bound)];
    const aggregation = this.start(
      bound,
      { plan: first, layouts, reads: 'rows' },
      second ? ['first stage'] : [],
    );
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
    const extent = { rows: aggregation.rows, span: aggregation.rows };
    if (second === undefined) return this.finish(aggregation, bound, extent);
    const { batches } = await aggregation.finish(undefined, () => {});
    const regrouped = await this.regroup([bound.id, 'second stage'], () => second, batches);
    return this.finish(regrouped, bound, extent, aggregation);
  }

  /** Aggregates input that may differ in harmless ways from what the query was bound to. */
  async append(
    source: Source,
    bound: BoundQuery,
    { wantsFingerprint, parsesText }: Conforming,
  ): Promise<Result> {
    const { plan, values } = conform(bound.plan, bound.inputFields, source.fields, parsesText);
    const paths = plan.columns.map(({ path }) => path);
    const layouts = paths.map((path) => source.layoutOf(path));
    // Hashing computes every conversion, so a value is refused whether or not a filter would drop its row.
    const isHashed = wantsFingerprint || values.some(({ kind }) => kind !== 'column');
    const reading = { plan, layouts, reads: 'rows', fingerprinted: isHashed ? values : undefined } as const;
    const aggregation = this.start(bound, reading, ['conformed', isHashed, parsesText]);
    for await (const batch of source.batches(paths)) await aggregation.push(batch);
    await aggregation.drain();
    return this.finish(aggregation, bound, { rows: aggregation.rows, span: aggregation.rows });
  }

  /** A state that it writes names `bound` as its query. */
  async merge(states: StateReader, bound = states.query): Promise<Result> {
    bound.expectSame(states.query);
    const plan = overStates(bound.plan, bound.stateFields);
    const aggregation = this.start(bound, { plan, layouts: states.layouts, reads: 'states' });
    for await (const [batch, place] of states.batches()) await aggregation.push(batch, place);
    await aggregation.drain();
    states.verify(aggregation.checksum);
    return this.finish(aggregation, bound, states.extent);
  }

  /** Counts the groups in states of the query. It reads their keys alone, and writes no rows. */
  async count(source: Source, bound: BoundQuery): Promise<Result> {
    const plan = groupCount(bound.plan, bound.stateFields);
    const layouts = plan.columns.map(({ path }) => source.layoutOf(path));
    const aggregation = this.start(bound, { plan, layouts, reads: 'rows' }, ['count']);
    for await (const batch of source.batches(plan.columns.map(({ path }) => path)))
      await aggregation.push(batch);
    await aggregation.drain();
    return this.finish(aggregation, bound, { rows: 0, span: 0 });
  }

  private get keepsRest(): boolean {
    return this.options.overflow === 'rest';
  }

  private planOf({ plan }: BoundQuery): Plan {
    return this.keepsRest ? withRestColumn(plan) : plan;
  }

  /** `variant` tells apart the plans that read the same layouts for one query. */
  private start(
    bound: BoundQuery,
    reading: Omit<Recipe, 'writes' | 'role'>,
    variant: readonly unknown[] = [],
  ): Aggregation {
    const { reads, layouts } = reading;
    const { emit, buckets } = this.target;
    const writes = emit !== 'state' ? 'rows' : buckets === undefined ? 'state' : 'buckets';
    if (this.keepsRest && (reads === 'states' || emit === 'state')) {
      throw new SwissaggError(
        'invalid_option',
        'A query with overflow=rest has no state. Leave the option out.',
      );
    }
    const role = this.keepsRest && bound.plan.keys.length > 0 ? 'rest' : undefined;
    const prepared = this.queries.prepare(
      [bound.id, reads, emit, writes, this.keepsRest, layouts, variant],
      () => {
        let { plan } = reading;
        if (emit === 'bucket') plan = withSortColumns(plan).plan;
        if (emit !== 'rows' || plan.distinct) plan = unordered(plan);
        return new PreparedQuery(
          { ...reading, plan, writes, role },
          emit === 'state' ? bound.stateFields : undefined,
        );
      },
    );
    return new Aggregation(this.session, this.queries, prepared, this.options);
  }

  /** `scan` is the aggregation that read the input. */
  private async finish(
    aggregation: Aggregation,
    bound: BoundQuery,
    extent: Extent,
    scan = aggregation,
  ): Promise<Result> {
    const { session, target } = this;
    const { rows } = extent;
    this.fingerprint = `${rows} ${BigInt.asUintN(64, aggregation.checksum)}`;
    this.endPhase('partial');
    let { groups, batches } = await aggregation.finish(target.buckets, (phase) => this.endPhase(phase));
    if (!this.keepsRest && groups > (this.options.max_groups ?? Infinity))
      throw tooManyGroups(this.options.max_groups!);
    if (bound.plan.distinct && target.emit === 'rows' && batches.length > 0)
      batches = await this.distinct(bound, batches);
    const { keyModes, strategies } = scan;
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
      partsOf(target, bound, extent, batches),
    );
  }

  private async distinct(bound: BoundQuery, written: readonly WrittenBatch[]): Promise<WrittenBatch[]> {
    const name = [bound.id, 'distinct', this.keepsRest];
    const aggregation = await this.regroup(name, () => distinctRows(this.planOf(bound)), written);
    const { batches } = await aggregation.finish(undefined, () => {});
    this.endPhase('distinct');
    return batches;
  }

  /** Drains the rows that one aggregation wrote into another. */
  private async regroup(
    name: readonly unknown[],
    planOf: () => Plan,
    written: readonly WrittenBatch[],
  ): Promise<Aggregation> {
    const { session } = this;
    const prepared = this.queries.prepare(name, () => {
      const plan = planOf();
      const layouts = plan.columns.map(({ type }) => ({ type }));
      return new PreparedQuery({ plan, layouts, reads: 'rows', writes: 'rows' });
    });
    const types = prepared.recipe.layouts.map(({ type }) => type);
    const aggregation = new Aggregation(session, this.queries, prepared, this.options);
    for (const stored of written) {
      const batch = stored.extent ? loadBatch(session.lease, session.spillFile(), types, stored) : stored;
      const bytes = batch.vectors.reduce((sum, { data }) => sum + 8 * batch.rows + (data?.length ?? 0), 0);
      const release: Batch['release'] = () => freeBatch(session.lease, types, batch);
      await aggregation.push({ ...batch, bytes, release });
    }
    await aggregation.drain();
    return aggregation;
  }

  private endPhase(name: string): void {
    const now = performance.now();
    this.timings[name] = now - this.phaseStart;
    this.phaseStart = now;
  }
}

function tooManyGroups(most: number): SwissaggError {
  return new SwissaggError(
    'too_many_groups',
    `There are more than ${most} groups. Raise max_groups, or set overflow=rest.`,
  );
}
