import { sameType, typeName } from '../../core/types.ts';
import type { Batch, ColumnLayout } from '../../core/vectors.ts';
import { Accumulators } from '../../kernel/groups/accumulators.ts';
import type { BoundQuery } from '../bound-query.ts';
import type { Source } from '../input/source.ts';
import type { Place } from '../lane/morsel.ts';
import type { QueryCache } from '../query-cache.ts';
import { badState, checkedExtent, type Extent, readHeader, type StateHeader } from './header.ts';

/** Reads states that come back to back, and checks them against their metadata and each other. */
export class StateReader {
  /** Of the first state. */
  readonly header: StateHeader;
  readonly query: BoundQuery;
  readonly layouts: readonly ColumnLayout[];
  private readonly source: Source;
  private readonly queries: QueryCache;
  private current: StateHeader;
  private readonly places: readonly number[] | undefined;
  private position = 0;
  private base = 0;
  private total: Extent = { rows: 0, span: 0 };
  private groups = 0;
  private checksum = 0n;

  /** `places` has the number of each state's first row. Without it, each state follows those before it. */
  constructor(source: Source, queries: QueryCache, places?: readonly number[]) {
    this.places = places;
    this.source = source;
    this.queries = queries;
    this.header = this.current = readHeader(source.metadata);
    this.query = queries.restore(this.header);
    this.enter(this.header);
    this.layouts = this.checkedLayouts();
  }

  /** Of all states so far. */
  get extent(): Extent {
    return this.total;
  }

  async *batches(): AsyncIterable<[Batch, Place]> {
    const columns = this.layouts.map((_, i) => [i]);
    for await (const batch of this.source.batches(columns, (metadata) => this.next(readHeader(metadata)))) {
      this.groups += batch.rows;
      yield [batch, { firstRow: this.base, stateRows: this.current.span }];
    }
    this.checkWhole();
  }

  /** `checksum` is what the kernels made of all rows. */
  verify(checksum: bigint): void {
    if (BigInt.asUintN(64, checksum - this.checksum) !== 0n) {
      throw badState("A state's values do not match its checksum: it has been altered. Export it again.");
    }
  }

  private next(header: StateHeader): void {
    this.checkWhole();
    this.query.expectSame(this.queries.restore(header));
    this.enter(header);
  }

  private enter(header: StateHeader): void {
    const { rows, span } = this.total;
    this.base = this.places?.[this.position++] ?? span;
    this.total = checkedExtent({ rows: rows + header.rows, span: Math.max(span, this.base + header.span) });
    this.current = header;
    this.groups = 0;
    this.checksum += header.checksum;
  }

  private checkWhole(): void {
    if (this.groups === this.current.groups) return;
    const fault = this.groups < this.current.groups ? 'is cut short' : 'has been altered';
    throw badState(
      `A state ${fault}: it has ${this.groups} groups, not ${this.current.groups}. Send it again.`,
    );
  }

  private checkedLayouts(): ColumnLayout[] {
    const { fields } = this.source;
    const { stateFields, plan } = this.query;
    if (fields.length !== stateFields.length) {
      throw badState(`The state has ${fields.length} columns, and its query needs ${stateFields.length}.`);
    }
    const isRebased = new Accumulators(plan.aggregates).all.some(({ reducer }) => reducer.rebase);
    return stateFields.map(({ name, type }, i) => {
      const { type: found } = fields[i]!;
      if (found.kind === 'struct' || found.kind === 'unsupported' || !sameType(found, type)) {
        throw badState(`The state's column ${JSON.stringify(name)} should be of type ${typeName(type)}.`);
      }
      const layout = this.source.layoutOf([i]);
      // Row numbers in a buffer are moved in place, so no two rows may share one.
      if (
        isRebased &&
        i >= plan.keys.length &&
        type.kind === 'binary' &&
        (layout.indices || layout.strings === 'views')
      ) {
        throw badState(
          `The state's column ${JSON.stringify(name)} must be plain Binary, as it was exported.`,
        );
      }
      return layout;
    });
  }
}
