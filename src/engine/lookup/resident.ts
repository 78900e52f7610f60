import type { Tuning } from '../../core/query.ts';
import type { Batch } from '../../core/vectors.ts';
import type { KernelSpec } from '../../kernel/blueprint.ts';
import { UNPACKED } from '../../kernel/shape.ts';
import { Crew } from '../aggregation/crew.ts';
import { frameOf } from '../lane/lane.ts';
import type { Place } from '../lane/morsel.ts';
import type { PreparedQuery } from '../prepared.ts';
import type { QueryCache } from '../query-cache.ts';
import type { Session } from '../session.ts';
import { fillTable } from './jobs.ts';

/** A spec that takes any data, so that a table which outlives one input never has to be rewritten. */
export function residentSpec(queries: QueryCache, query: PreparedQuery, tuning: Tuning): KernelSpec {
  const columns = query.recipe.layouts.map(() => ({ nullRows: true, nullEntries: true, longest: UNPACKED }));
  return queries.specFor(query, { columns, manyRows: true }, tuning);
}

/** One swiss table that holds every group, however large it gets, so that single keys can be found in it. */
export class ResidentTable {
  readonly crew: Crew;
  private readonly session: Session;

  constructor(session: Session, spec: KernelSpec, tuning: Tuning) {
    this.session = session;
    this.crew = new Crew(session, spec, tuning, false);
  }

  /** It exists once something has been added. */
  get address(): number {
    return frameOf(this.session.lease, this.crew.lanes[0]!.address).table;
  }

  /** For input of another layout. The table's own is the same under every resident spec of a query. */
  readAs(spec: KernelSpec): void {
    this.crew.spec = spec;
    for (const lane of this.crew.lanes) lane.spec = spec;
  }

  /** Returns whether a key had to be left out, because there are `most` already. */
  async add(
    { rows, vectors }: Pick<Batch, 'rows' | 'vectors'>,
    place: Place,
    most = Infinity,
  ): Promise<boolean> {
    const [isFull] = await this.crew.share(fillTable, [
      { rows: { vectors, ...place, from: 0, to: rows }, most },
    ]);
    return isFull!;
  }
}
