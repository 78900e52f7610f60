import type { Tuning } from '../../core/query.ts';
import type { KernelSpec } from '../../kernel/blueprint.ts';
import {
  aggregateDirect,
  aggregateOrScatterRows,
  aggregateRows,
  cascade,
  insertRows,
  scatterRows,
  touchDirect,
  touchRows,
} from '../../kernel/kernels/rows.ts';
import { PARTITIONS } from '../../kernel/keys/hash.ts';
import type { KeyMode, Strategy } from '../api.ts';
import { type DirectMemo, DirectTable } from './direct-table.ts';
import type { Lane, RecordKind } from './lane.ts';
import { bindRows, type Rows } from './morsel.ts';
import { DENSE, SPARSE, SwissTable } from './swiss-table.ts';

/** How a lane's bet on partial aggregation stands. It is plain data that travels with the lane's tasks. */
export interface Bet {
  mode: 'direct' | Strategy;
  /** Rows since the mode last changed. */
  rows: number;
  /** Rows for each group while the table was filling. */
  reduction: number;
  /** Each table that is tried again doubles the wait for the next. */
  backoff: number;
  /** Rows for each group in the partition that the lane folded last. */
  repeats: number;
  /** The size of the groups in the lane's tables. */
  groupBytes: number;
  /** Rows are scanned once for all grouping sets, which get their groups when the table is flushed. */
  sharesSets: boolean;
  readonly direct: DirectMemo;
  readonly keyModes: Set<KeyMode>;
  readonly strategies: Set<Strategy>;
}

export interface ScanOptions extends Pick<Tuning, 'partial' | 'prefetch'> {
  /** How many rows the lane can count on, which bounds what it may spend on a table. */
  readonly expectedRows?: number;
  /** Past this, the values that groups keep move to the partitions, from where they can spill. */
  readonly heapBytes?: number;
}

export function placeBet({ plan, reads, role }: KernelSpec, { partial, expectedRows = 0 }: ScanOptions): Bet {
  const hasKeys = plan.keys.length > 0 || plan.groupingSets !== undefined;
  const scansSets = (plan.groupingSets?.length ?? 0) > 1 && reads === 'rows' && role === undefined;
  return {
    mode: !hasKeys ? 'cascade' : partial === 'off' ? 'partitioned' : 'direct',
    sharesSets: scansSets && partial !== 'off' && expectedRows >= LONG_INPUT,
    rows: 0,
    reduction: 1,
    backoff: 1,
    repeats: 0,
    groupBytes: 0,
    direct: { dictionaries: '', cells: 0, debt: 0 },
    keyModes: new Set(),
    strategies: new Set(),
  };
}

/** Below this share of hits, probing a full table costs more than it saves. */
const LEAST_HITS = 0.5;
/** A table that reduced its rows this much is worth filling again, as with sorted input. */
const GOOD_REDUCTION = 3;
/** Fewer rows than this do not repay the code that the quicker ways need. */
const LONG_INPUT = 4096;

/** Takes input rows to their groups by whichever way has been paying, and changes ways when it stops. */
export class Scanner {
  private readonly lane: Lane;
  private readonly bet: Bet;
  private readonly options: ScanOptions;
  private readonly table: SwissTable;
  private readonly array: DirectTable;

  constructor(lane: Lane, bet: Bet, options: ScanOptions) {
    this.lane = lane;
    this.bet = bet;
    this.options = options;
    this.table = new SwissTable(lane);
    this.array = new DirectTable(lane, bet.direct);
  }

  scan(rows: Rows): void {
    const { lane, bet } = this;
    const { frame, blueprint } = lane;
    if (bet.mode === 'direct') this.array.expect(rows.vectors);
    bindRows(lane, rows);
    const sets = (blueprint.spec.reads === 'rows' && blueprint.spec.plan.groupingSets?.length) || 1;
    // Each set would get its own copy of a buffer, all at once.
    bet.sharesSets &&= blueprint.state.buffers === 0;
    const from = bet.sharesSets ? this.scanAllSets(sets, rows) : rows.from;
    for (frame.set = 0; frame.set < sets; frame.set++) {
      for (let at = from; at < rows.to; ) at = this.advance(at, rows);
      lane.clearScratch();
    }
    if (this.isHoarding) {
      this.flush();
      this.switchTo('partitioned');
      bet.backoff = Infinity;
    } else if (this.table.heapBytes > (this.options.heapBytes ?? Infinity)) this.flush();
    const bytes = this.table.groups * blueprint.table.rowBytes + this.table.heapBytes + this.array.bytes;
    bet.groupBytes = bytes * (frame.sharedSets || 1);
  }

  /** Moves every group to the lane's partitions. */
  flush(): void {
    this.array.flush();
    this.table.flush();
    this.table.close();
    this.lane.frame.sharedSets = 0;
    if (this.bet.mode === 'hybrid') this.switchTo('partial');
  }

  /** Groups by all keys at once for as long as that reduces the rows well, and returns where it stopped. */
  private scanAllSets(sets: number, rows: Rows): number {
    const { lane, bet } = this;
    lane.frame.set = lane.frame.sharedSets = sets;
    let at = rows.from;
    while (at < rows.to && bet.sharesSets) {
      at = this.advance(at, rows);
      if (bet.mode !== 'hybrid') continue;
      this.flush();
      if (bet.reduction >= GOOD_REDUCTION) lane.frame.sharedSets = sets;
      else {
        bet.sharesSets = false;
        this.switchTo('direct');
      }
    }
    return at;
  }

  private advance(from: number, rows: Rows): number {
    const { mode } = this.bet;
    const reached = this[mode](from, rows);
    if (reached > from) this.note(mode, reached - from);
    return reached;
  }

  private cascade(from: number, { to }: Rows): number {
    this.table.open(SPARSE);
    return this.lane.run(cascade, from, to);
  }

  private direct(from: number, { vectors, to }: Rows): number {
    const { lane, array } = this;
    const reached = array.exists
      ? lane.probe(aggregateDirect, touchDirect, array.bytes, this.options, from, to)
      : from;
    this.bet.direct.debt = Math.max(0, this.bet.direct.debt - (reached - from));
    if (reached === to) return to;
    const possible = lane.blueprint.direct !== undefined && this.isLong;
    if (!possible || !array.refit(vectors, reached, to, this.options)) this.switchTo('partial');
    return reached;
  }

  private partial(from: number, rows: Rows): number {
    const { lane, table, bet } = this;
    const { to } = rows;
    const load = this.isLong ? SPARSE : DENSE;
    table.open(load);
    // The table is small enough to need no early loads, unless they are asked for.
    const reached = lane.probe(
      this.isLong ? aggregateRows : insertRows,
      touchRows,
      0,
      this.options,
      from,
      to,
    );
    if (reached === to) return to;
    if (2 * table.footprint * lane.tableShrinkage <= lane.limits.tableBytes) table.grow(load);
    else if (this.options.partial === 'on' && !bet.sharesSets) this.flush();
    else {
      bet.reduction = (bet.rows + reached - from) / table.groups;
      this.switchTo('hybrid');
    }
    return reached;
  }

  private hybrid(from: number, { to }: Rows): number {
    const { lane, bet } = this;
    lane.frame.tally = 0;
    lane.scatter(aggregateOrScatterRows, from, to, this.payloadKind);
    if (1 - lane.frame.tally / (to - from) < LEAST_HITS) {
      this.table.flush();
      this.switchTo(bet.reduction >= GOOD_REDUCTION ? 'partial' : 'partitioned');
    }
    return to;
  }

  private partitioned(from: number, { to }: Rows): number {
    this.lane.scatter(scatterRows, from, to, this.payloadKind);
    if (this.options.partial === 'auto' && this.bet.rows >= this.bet.backoff * this.lane.limits.patience) {
      this.bet.backoff *= 2;
      this.switchTo('partial');
    }
    return to;
  }

  /** Values are being appended to more buffers than the cache holds. In a partition there are only a few. */
  private get isHoarding(): boolean {
    const { lane, table, array } = this;
    return (
      this.options.partial === 'auto' &&
      table.heapBytes > lane.limits.directBytes &&
      lane.blueprint.accumulators.keepsValues &&
      table.groups + array.cells >= PARTITIONS
    );
  }

  private get isLong(): boolean {
    return (this.options.expectedRows ?? 0) >= LONG_INPUT;
  }

  private get payloadKind(): RecordKind {
    return this.lane.blueprint.spec.reads === 'rows' ? 'row' : 'group';
  }

  private switchTo(mode: Bet['mode']): void {
    this.bet.mode = mode;
    this.bet.rows = 0;
  }

  private note(mode: Bet['mode'], rows: number): void {
    const { bet } = this;
    const hashed = this.lane.blueprint.keys.longStrings > 0 ? 'serialized' : 'normalized';
    if (mode === bet.mode) bet.rows += rows;
    bet.keyModes.add(mode === 'cascade' ? 'none' : mode === 'direct' ? mode : hashed);
    bet.strategies.add(mode === 'direct' ? 'partial' : mode);
  }
}
