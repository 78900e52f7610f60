import { PARTITIONS } from '../../kernel/keys/hash.ts';
import type { Plan } from '../../sql/plan.ts';
import type { Destination, Emitted } from '../lane/emitter.ts';
import {
  finish,
  finishLanes,
  finishTable,
  sortRows,
  splitSample,
  spreadRows,
  writeBuckets,
} from '../lane/finish-jobs.ts';
import { frameOf, PAYLOAD_KINDS, rowsInRange } from '../lane/lane.ts';
import type { Session } from '../session.ts';
import type { Crew, Member } from './crew.ts';
import { Giants } from './giants.ts';
import { ALL_PARTITIONS, type Lot, type Stock } from './stock.ts';

/** Up to this many leading rows are found by a threshold in each lane. More take a full sort. */
const MOST_BEST = 2 ** 16;
/** They must fit in memory, so each needs this much of the budget. */
const BUDGET_PER_BEST = 2 ** 16;
/** A range of a full sort is this share of what a task folds, which keeps it in cache. */
const RANGE_SHARE = 1 / 32;

/** The final phase: from the partitions of a drained aggregation to batches. */
export class Finisher {
  private readonly session: Session;
  private readonly crew: Crew;
  private readonly stock: Stock;
  private readonly plan: Plan;
  private readonly route: Omit<Destination, 'file'>;
  private readonly first: number;
  private readonly end: number;

  constructor(session: Session, crew: Crew, stock: Stock, buckets: number | undefined) {
    const { plan, writes } = crew.spec;
    this.session = session;
    this.crew = crew;
    this.stock = stock;
    this.plan = plan;
    this.first = plan.offset ?? 0;
    this.end = this.first + (plan.limit ?? Infinity);
    const isOrdered = writes === 'rows' && (plan.order.length > 0 || this.first > 0 || this.end < Infinity);
    const best =
      isOrdered && this.end <= Math.min(MOST_BEST, session.budget / BUDGET_PER_BEST)
        ? Math.max(1, this.end)
        : undefined;
    this.route = { ranked: isOrdered || writes === 'buckets', best, buckets };
  }

  /** Finishes every group. If they are to be sorted, `sort` gives their batches. */
  async finishGroups(): Promise<Emitted[]> {
    const emitted = await this.finishAll();
    // A state has these groups already, unless it is another bucket's part to have them.
    if (emitted.some(({ groups }) => groups > 0) || this.crew.spec.reads === 'states') return emitted;
    const { keys, groupingSets = [keys] } = this.plan;
    const emptySets = [...groupingSets.keys()].filter((set) => groupingSets[set]!.length === 0);
    return emptySets.length === 0 ? [] : this.finishTable(emptySets);
  }

  get needsSort(): boolean {
    return this.route.ranked;
  }

  async sort(): Promise<Emitted[]> {
    const { stock, first, end } = this;
    // A top-k keeps all its rows in the first partition.
    const partitions = this.route.best === undefined ? ALL_PARTITIONS : [0];
    const lots = stock.lots(['ranked'], partitions);
    if (this.route.buckets !== undefined) {
      return stock.deal(writeBuckets, lots, (portion) => ({ portion, destination: this.destination() }));
    }
    const whole: Lot = {
      kinds: ['ranked'],
      partitions: lots.flatMap((lot) => lot.partitions),
      bytes: totalBytes(lots),
    };
    const rangeBytes = this.session.limits.foldBytes * RANGE_SHARE;
    const ranges =
      this.route.best === undefined ? Math.min(PARTITIONS, Math.ceil(whole.bytes / rangeBytes)) : 1;
    const work = ranges <= 1 ? [{ ...whole, first, end }] : await this.splitInto(ranges, rangeBytes);
    return stock.deal(sortRows, work, (portion, { first, end }) => ({
      portion,
      destination: this.destination(),
      first,
      end,
    }));
  }

  /** A sample sort. Ranked rows lie by the hash of their group, so any partition of them is a fair sample. */
  private async splitInto(
    ranges: number,
    rangeBytes: number,
  ): Promise<(Lot & { first: number; end: number })[]> {
    const { stock, crew } = this;
    const sample = stock.lots(['ranked'], ALL_PARTITIONS, true, rangeBytes).slice(0, 1);
    const [splitters] = await stock.deal(splitSample, sample, (portion) => ({ portion, ranges }));
    await stock.deal(spreadRows, stock.lots(['ranked']), (portion) => ({ portion, splitters: splitters! }));
    let before = 0;
    return stock.lots(['sorted'], ALL_PARTITIONS, true, rangeBytes).flatMap((lot) => {
      const start = before;
      for (const partition of lot.partitions) {
        for (const { address } of crew.lanes) before += rowsInRange(this.session.lease, address, partition);
      }
      const isWanted = before > this.first && start < this.end;
      return isWanted ? [{ ...lot, first: Math.max(0, this.first - start), end: this.end - start }] : [];
    });
  }

  /** The less there is, the shorter the way. */
  private finishAll(): Promise<Emitted[]> {
    const { crew, session } = this;
    const { lanes } = crew;
    const inTables = lanes.every(
      ({ address, spec }) => spec === crew.spec && !frameOf(session.lease, address).hasRecords,
    );
    const isFinal = ({ bet }: Member): boolean => bet.mode !== 'direct' && !bet.sharesSets;
    if (inTables && lanes.length === 1 && isFinal(lanes[0]!)) return this.finishTable([]);
    if (!inTables || lanes.reduce((sum, { bet }) => sum + bet.groupBytes, 0) > session.limits.undividedBytes)
      return this.gather();
    const work = {
      lanes: lanes.map(({ address, bet }) => ({ address, bet })),
      destination: this.destination(),
    };
    return crew.share(finishLanes, [work]);
  }

  private finishTable(emptySets: readonly number[]): Promise<Emitted[]> {
    return this.crew.share(finishTable, [{ emptySets, destination: this.destination() }]);
  }

  private async gather(): Promise<Emitted[]> {
    const { stock } = this;
    await stock.flush();
    await stock.reload();
    const giants = await new Giants(this.session, this.crew, stock, () => this.destination()).finish();
    // The largest first, so that none is left for one thread to finish alone.
    const lots = stock.lots(PAYLOAD_KINDS).sort((a, b) => b.bytes - a.bytes);
    return giants.concat(
      await stock.deal(finish, lots, (portion) => ({ portion, destination: this.destination() })),
    );
  }

  private destination(): Destination {
    const { session, route } = this;
    return session.isTight ? { ...route, file: session.spillFile() } : route;
  }
}

function totalBytes(lots: readonly Lot[]): number {
  return lots.reduce((sum, { bytes }) => sum + bytes, 0);
}
