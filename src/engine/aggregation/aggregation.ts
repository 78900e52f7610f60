import type { Tuning } from '../../core/query.ts';
import type { Batch } from '../../core/vectors.ts';
import { PARTITIONS } from '../../kernel/keys/hash.ts';
import { covers, roomyLength, type Shape, widen } from '../../kernel/shape.ts';
import type { KeyMode, Strategy } from '../api.ts';
import type { Emitted } from '../lane/emitter.ts';
import { PAYLOAD_KINDS } from '../lane/lane.ts';
import { inspectRows, type Place } from '../lane/morsel.ts';
import { compact, scan } from '../lane/scan-jobs.ts';
import type { PreparedQuery } from '../prepared.ts';
import type { QueryCache } from '../query-cache.ts';
import type { Session } from '../session.ts';
import type { WrittenBatch } from '../written.ts';
import { Backlog, rowsOf } from './backlog.ts';
import { Crew } from './crew.ts';
import { Finisher } from './finish.ts';
import { ALL_PARTITIONS, Stock } from './stock.ts';

/** After this many changes of shape, the next leaves room for anything. */
const CAREFUL_WIDENINGS = 4;
/** Partitions that are folded to learn whether folding the rest is worth it. All are alike. */
const SAMPLE = 4;
/** Records may grow to this many times the groups in them, so that each is folded a bounded number of times. */
const PENDING_FACTOR = 6;

/** What a lane may count on when the input has not ended yet. */
const LONG_INPUT_ROWS = 2 ** 19;

/** One GROUP BY from start to finish: batches go in, and lanes take them to groups and the groups to rows. */
export class Aggregation {
  readonly query: PreparedQuery;
  private readonly session: Session;
  private readonly queries: QueryCache;
  private readonly tuning: Tuning;
  private readonly backlog = new Backlog();
  /** Set up once there is enough input to tell what it is like. */
  private team: { readonly crew: Crew; readonly stock: Stock } | undefined;
  private widenings = 0;
  private compactAt: number;

  constructor(session: Session, queries: QueryCache, query: PreparedQuery, tuning: Tuning) {
    this.session = session;
    this.queries = queries;
    this.query = query;
    this.tuning = tuning;
    this.compactAt = session.limits.pendingBytes;
  }

  get rows(): number {
    return this.backlog.totalRows;
  }

  get keyModes(): KeyMode[] {
    return [...new Set(this.crew.lanes.flatMap(({ bet }) => [...bet.keyModes]))];
  }

  get strategies(): Strategy[] {
    return [...new Set(this.crew.lanes.flatMap(({ bet }) => [...bet.strategies]))];
  }

  /** Of the rows of all states that were merged in. */
  get checksum(): bigint {
    return this.crew.checksum;
  }

  /** Takes the batch over. It returns once the lanes have room for more, which holds the input back. */
  async push(batch: Batch, place?: Place): Promise<void> {
    const { backlog } = this;
    const { limits, budget } = this.session;
    const { taskRows } = limits;
    const taskBytes = Math.min(limits.taskBytes, budget / 64);
    backlog.add(batch, place);
    while (backlog.rows >= taskRows || backlog.bytes >= taskBytes) {
      this.assemble(false);
      await this.dispatch(Math.min(taskRows, (backlog.rows * taskBytes) / backlog.bytes));
    }
  }

  /** Aggregates all that was pushed. */
  async drain(): Promise<void> {
    this.assemble(true);
    const { backlog, crew } = this;
    const { morselRows, taskRows } = this.session.limits;
    while (backlog.rows > 0 || crew.busy > 0) {
      await crew.until(backlog.rows === 0 ? crew.busy - 1 : crew.size - 1);
      // Shares shrink towards the end, so that all lanes finish together.
      const share = Math.max(morselRows, backlog.rows / (crew.size - crew.busy + Math.sign(crew.busy)));
      if (backlog.rows > 0) await this.dispatch(Math.min(taskRows, share));
    }
    await crew.until(0);
  }

  /** Call it after `drain`. `groups` counts them before HAVING and LIMIT. */
  async finish(
    buckets: number | undefined,
    endPhase: (name: string) => void,
  ): Promise<{ groups: number; batches: WrittenBatch[] }> {
    const finisher = new Finisher(this.session, this.crew, this.stock, buckets);
    const emitted: Emitted[] = await finisher.finishGroups();
    endPhase('final');
    if (finisher.needsSort) {
      emitted.push(...(await finisher.sort()));
      endPhase('order');
    }
    return {
      groups: emitted.reduce((sum, { groups }) => sum + groups, 0),
      batches: emitted.flatMap(({ batches }) => batches),
    };
  }

  private get crew(): Crew {
    return this.team!.crew;
  }

  private get stock(): Stock {
    return this.team!.stock;
  }

  private assemble(hasEnded: boolean): void {
    if (this.team !== undefined) return;
    const { session, query, backlog, tuning } = this;
    const options = {
      ...tuning,
      expectedRows: hasEnded ? backlog.rows : LONG_INPUT_ROWS,
      heapBytes: session.budget / (8 * session.threads),
    };
    const isLittle = hasEnded && backlog.rows <= session.limits.morselRows;
    const spec = this.queries.specFor(query, this.firstShape(isLittle), tuning, !isLittle);
    const inline = hasEnded && query.workFor(backlog.rows, backlog.bytes) < session.limits.inlineWork;
    const crew = new Crew(session, spec, options, inline);
    this.team = { crew, stock: new Stock(session, crew) };
  }

  /** What the first morsel needs. For little input, a kernel from the cache is worth more than a tight key. */
  private firstShape(isLittle: boolean): Shape {
    const { session, query, backlog } = this;
    if (backlog.first === undefined) return query.narrowestShape;
    const first = rowsOf(backlog.first);
    const to = Math.min(first.to, session.limits.morselRows);
    const shape = inspectRows(session.lease.arena, query.recipe, { ...first, to });
    if (!isLittle) return shape;
    return {
      ...shape,
      columns: shape.columns.map((column) => ({
        ...column,
        longest: roomyLength(column.longest),
        uniform: false,
      })),
    };
  }

  private async dispatch(rows: number): Promise<void> {
    const { backlog, crew, session } = this;
    if (this.heldBytes > this.compactAt || session.mustSpill) await this.makeRoom();
    await crew.until(crew.size - 1);
    const pieces = backlog.take(rows);
    crew.start(async (lane) => {
      const scanned = await crew.run(lane, scan, pieces.map(rowsOf));
      for (const { held } of backlog.settle(pieces, scanned.rows)) {
        lane.pinned?.release();
        lane.pinned = held;
      }
      if (scanned.shape) this.allowFor(scanned.shape);
    });
  }

  private allowFor(shape: Shape): void {
    const { crew } = this;
    if (covers(crew.spec.shape, shape)) return;
    const wider = widen(crew.spec.shape, shape, ++this.widenings > CAREFUL_WIDENINGS);
    crew.spec = this.queries.specFor(this.query, wider, this.tuning, crew.spec.unrolls);
  }

  private get heldBytes(): number {
    return this.session.lease.heldBytes - this.backlog.bytes;
  }

  /** Folds the partitions if that shrinks them, so that memory follows groups and not rows. Else they spill. */
  private async makeRoom(): Promise<void> {
    const { stock, session } = this;
    await stock.flush();
    const sample = ALL_PARTITIONS.slice(0, SAMPLE);
    const sampleBytes = (): number =>
      sample.reduce((bytes, partition) => bytes + stock.bytesIn(PAYLOAD_KINDS, partition, false), 0);
    const before = sampleBytes();
    await this.compact(sample);
    const after = sampleBytes();
    const gain = session.isTight ? 2 : PENDING_FACTOR - 1;
    if (after <= before / gain) await this.compact(ALL_PARTITIONS.slice(SAMPLE));
    if (session.isTight) await stock.spill();
    this.compactAt = Math.max(
      session.limits.pendingBytes,
      (PENDING_FACTOR * after * PARTITIONS) / SAMPLE,
      1.5 * this.heldBytes,
    );
  }

  private async compact(partitions: readonly number[]): Promise<void> {
    await this.crew.share(compact, this.stock.compactable(partitions));
  }
}
