import { SwissaggError } from '../../core/errors.ts';
import { type ParsedOptions, parseQueryOptions, type QueryOptions } from '../../core/query.ts';
import { BOOLEAN } from '../../core/types.ts';
import { Crew } from '../aggregation/crew.ts';
import type { GroupIndex, Input, Result } from '../api.ts';
import type { BoundQuery } from '../bound-query.ts';
import { reading, type Source } from '../input/index.ts';
import { PreparedQuery } from '../prepared.ts';
import type { QueryCache } from '../query-cache.ts';
import { ArenaResult, rowsIn } from '../result.ts';
import { overStates, unordered } from '../rewrites.ts';
import type { Session } from '../session.ts';
import { StateReader } from '../states/reader.ts';
import type { WrittenBatch } from '../written.ts';
import { lookUp } from './jobs.ts';
import { keyPlan } from './key-plan.ts';
import { ResidentTable, residentSpec } from './resident.ts';

const DEFAULTS = parseQueryOptions();
/** An index cannot spill, and must leave other queries room to work. */
const MOST_OF_BUDGET = 3 / 4;

/** States folded into a resident table. Lookups run side by side; a merge waits for them, and they for it. */
export class ResidentIndex implements GroupIndex {
  private readonly session: Session;
  private readonly queries: QueryCache;
  private content: { readonly query: BoundQuery; readonly table: ResidentTable } | undefined;
  private rows = 0;
  private checksum = 0n;
  private merged: Promise<unknown> = Promise.resolve();
  private settled: Promise<unknown> = Promise.resolve();

  constructor(session: Session, queries: QueryCache) {
    this.session = session;
    this.queries = queries;
  }

  get bytes(): number {
    return this.session.isStopped ? 0 : this.session.lease.heldBytes;
  }

  merge(states: Input, places?: readonly number[]): Promise<void> {
    const merging = this.settled.then(async () => {
      try {
        await reading(this.session, states, (source) =>
          this.fold(new StateReader(source, this.queries, places)),
        );
      } catch (error) {
        this.session.close();
        throw error;
      }
    });
    this.merged = this.settled = merging.catch(() => {});
    return merging;
  }

  lookup(keys: Input, options?: QueryOptions, parsesText = false): Promise<Result> {
    const answering = this.merged.then(async () => {
      const parsed = parseQueryOptions(options);
      const session = this.session.beside(parsed.signal);
      try {
        return await reading(session, keys, (source) => this.answer(session, source, parsed, parsesText));
      } catch (error) {
        // Its other tasks may still be reading the table, which a merge or a close would move.
        await session.closeAndSettle();
        throw error;
      }
    });
    this.settled = Promise.allSettled([this.settled, answering]).then(() => {});
    return answering;
  }

  async close(): Promise<void> {
    await this.settled;
    this.session.close();
  }

  private async fold(states: StateReader): Promise<void> {
    const { query, layouts } = states;
    const prepared = this.queries.prepare([query.id, 'resident', layouts], () => {
      const plan = overStates(query.plan, query.stateFields);
      return new PreparedQuery({ plan, layouts, reads: 'states', writes: 'rows', role: 'resident' });
    });
    const spec = residentSpec(this.queries, prepared, DEFAULTS);
    this.content ??= { query, table: new ResidentTable(this.session, spec, DEFAULTS) };
    const { table } = this.content;
    this.content.query.expectSame(query);
    table.readAs(spec);
    await table.add({ rows: 0, vectors: [] }, { firstRow: 0 });
    for await (const [batch, place] of states.batches()) {
      await table.add(batch, { ...place, firstRow: this.rows + place.firstRow });
      batch.release();
      if (this.bytes > MOST_OF_BUDGET * this.session.budget) throw tooLarge();
    }
    states.verify(table.crew.checksum - this.checksum);
    this.checksum = table.crew.checksum;
    this.rows += states.extent.span;
  }

  private async answer(
    session: Session,
    source: Source,
    options: ParsedOptions,
    parsesText: boolean,
  ): Promise<Result> {
    if (this.content === undefined)
      throw new SwissaggError('not_found', 'There is nothing to look up in yet.');
    const started = performance.now();
    const { query, table } = this.content;
    const { plan, set } = keyPlan(query, source.fields, parsesText);
    const paths = plan.columns.map(({ path }) => path);
    const layouts = paths.map((path) => source.layoutOf(path));
    const prepared = this.queries.prepare([query.id, 'lookup', paths, layouts, parsesText], () => {
      const fields = plan.outputs.map(({ name, expression }) => ({ name, type: expression.type }));
      return new PreparedQuery(
        { plan: unordered(plan), layouts, reads: 'rows', writes: 'rows', role: 'resident' },
        [...fields, { name: 'found', type: BOOLEAN }],
      );
    });
    // The width of a probe decides where keys lie, so it must be the one that filled the table.
    const spec = residentSpec(this.queries, prepared, DEFAULTS);
    const crew = new Crew(session, spec, options, false);
    const answers: WrittenBatch[][] = [];
    for await (const batch of source.batches(paths)) {
      await crew.until(crew.size - 1);
      const position = answers.push([]) - 1;
      const rows = { vectors: batch.vectors, firstRow: 0, from: 0, to: batch.rows };
      crew.start(async (lane) => {
        answers[position] = await crew.run(lane, lookUp, {
          rows,
          set,
          table: table.address,
          owner: this.session.lease.owner,
        });
        batch.release();
      });
    }
    await crew.until(0);
    const batches = answers.flat();
    const statistics = {
      rows: rowsIn(batches),
      groups: 0,
      keyModes: [],
      strategies: [],
      peakBytes: session.lease.peakBytes,
      spilledBytes: 0,
      timings: { lookup: performance.now() - started },
    };
    return new ArenaResult(session, { fields: prepared.fields, plan: query.plan, statistics }, [{ batches }]);
  }
}

function tooLarge(): SwissaggError {
  return new SwissaggError(
    'out_of_memory',
    'Lookups need every group in memory, and these do not fit. Give the engine more, or read the whole result.',
  );
}
