import type { Tuning } from '../../core/query.ts';
import type { Batch } from '../../core/vectors.ts';
import { PARTITIONS } from '../../kernel/keys/hash.ts';
import { covers, roomyLength, type Shape, widen } from '../../kernel/shape.ts';
import type { KeyMode, Strategy } from '../api.ts';
import type { Emitted } from '../lane/emitter.ts';
import { compact, type FoldWork, finish, finishTable, flush, scan } from '../lane/jobs.ts';
import { inspectRows } from '../lane/morsel.ts';
import type { PreparedQuery } from '../prepared.ts';
import type { Session } from '../session.ts';
import { Backlog, rowsOf } from './backlog.ts';
import { Crew } from './crew.ts';

/** After this many changes of shape, the next leaves room for anything. */
const CAREFUL_WIDENINGS = 4;
/** Partitions that are folded to learn whether folding the rest is worth it. All are alike. */
const SAMPLE = 4;
/** Records may grow to this many times the groups in them, so that each is folded a bounded number of times. */
const PENDING_FACTOR = 3;

/** What a lane may count on when the input has not ended yet. */
const LONG_INPUT_ROWS = 2 ** 19;

const ALL_PARTITIONS: readonly number[] = Array.from({ length: PARTITIONS }, (_, i) => i);

/** One GROUP BY from start to finish: batches go in, and lanes take them to groups and the groups to rows. */
export class Aggregation {
  private readonly session: Session;
  private readonly query: PreparedQuery;
  private readonly tuning: Tuning;
  private readonly backlog = new Backlog();
  private crew: Crew | undefined;
  private widenings = 0;
  private compactAt: number;

  constructor(session: Session, query: PreparedQuery, tuning: Tuning) {
    this.session = session;
    this.query = query;
    this.tuning = tuning;
    this.compactAt = session.limits.pendingBytes;
  }

  get rows(): number {
    return this.backlog.totalRows;
  }

  get keyModes(): KeyMode[] {
    return [...new Set(this.crew?.lanes.flatMap(({ bet }) => [...bet.keyModes]))];
  }

  get strategies(): Strategy[] {
    return [...new Set(this.crew?.lanes.flatMap(({ bet }) => [...bet.strategies]))];
  }

  /** Takes the batch over. It returns once the lanes have room for more, which holds the input back. */
  async push(batch: Batch): Promise<void> {
    const { backlog } = this;
    const { taskRows, taskBytes } = this.session.limits;
    backlog.add(batch);
    while (backlog.rows >= taskRows || backlog.bytes >= taskBytes) {
      this.crew ??= this.assemble(false);
      await this.dispatch(this.crew, Math.min(taskRows, (backlog.rows * taskBytes) / backlog.bytes));
    }
  }

  /** Aggregates all that was pushed. */
  async drain(): Promise<Crew> {
    const { backlog } = this;
    const { morselRows, taskRows } = this.session.limits;
    this.crew ??= this.assemble(true);
    const { crew } = this;
    while (backlog.rows > 0 || crew.busy > 0) {
      if (backlog.rows === 0) await crew.until(crew.busy - 1);
      else {
        await crew.until(crew.size - 1);
        const share = Math.max(morselRows, backlog.rows / (crew.size - crew.busy + Math.sign(crew.busy)));
        await this.dispatch(crew, Math.min(taskRows, share));
      }
    }
    await crew.until(0);
    return crew;
  }

  async finish(): Promise<Emitted[]> {
    const crew = await this.drain();
    const emitted = this.isInOneTable(crew) ? await crew.share(finishTable, [[]]) : await this.gather(crew);
    if (emitted.some(({ groups }) => groups > 0)) return emitted;
    const { keys, groupingSets = [keys] } = this.query.plan;
    const emptySets = [...groupingSets.keys()].filter((set) => groupingSets[set]!.length === 0);
    return emptySets.length === 0 ? [] : crew.share(finishTable, [emptySets]);
  }

  /** The first morsel says what shape to start with. */
  private assemble(hasEnded: boolean): Crew {
    const { session, query, backlog, tuning } = this;
    const inline = hasEnded && query.workFor(backlog.rows, backlog.bytes) < session.limits.inlineWork;
    let shape = query.narrowestShape;
    if (backlog.first !== undefined) {
      const first = rowsOf(backlog.first);
      const to = Math.min(first.to, session.limits.morselRows);
      shape = inspectRows(session.lease.arena, query, { ...first, to });
    }
    // For little input, finding a kernel in the cache matters more than a tight key.
    if (hasEnded) {
      shape = { ...shape, columns: shape.columns.map((c) => ({ ...c, longest: roomyLength(c.longest) })) };
    }
    const expectedRows = hasEnded ? backlog.rows : LONG_INPUT_ROWS;
    const options = { partial: tuning.partial, prefetch: tuning.prefetch, expectedRows };
    return new Crew(session, query.specFor(shape, tuning), options, inline);
  }

  private async dispatch(crew: Crew, rows: number): Promise<void> {
    const { backlog } = this;
    if (this.heldBytes > this.compactAt) await this.compact(crew);
    await crew.until(crew.size - 1);
    const pieces = backlog.take(rows);
    crew.start(async (lane) => {
      const scanned = await crew.run(lane, scan, pieces.map(rowsOf));
      for (const { held } of backlog.settle(pieces, scanned.rows)) {
        lane.pinned?.release();
        lane.pinned = held;
      }
      if (scanned.shape) this.allowFor(crew, scanned.shape);
    });
  }

  private allowFor(crew: Crew, shape: Shape): void {
    if (covers(crew.spec.shape, shape)) return;
    const wider = widen(crew.spec.shape, shape, ++this.widenings > CAREFUL_WIDENINGS);
    crew.spec = this.query.specFor(wider, this.tuning);
  }

  private get heldBytes(): number {
    return this.session.lease.heldBytes - this.backlog.bytes;
  }

  /** Folds the partitions mid-stream if that shrinks them, so that memory follows groups and not rows. */
  private async compact(crew: Crew): Promise<void> {
    await this.flushAll(crew);
    const sample = ALL_PARTITIONS.slice(0, SAMPLE);
    const sampleBytes = (): number => sample.reduce((bytes, partition) => bytes + crew.bytesIn(partition), 0);
    const before = sampleBytes();
    await crew.share(compact, this.portions(crew, sample));
    const after = sampleBytes();
    if (after <= before / 2) await crew.share(compact, this.portions(crew, ALL_PARTITIONS.slice(SAMPLE)));
    this.compactAt = Math.max(
      this.session.limits.pendingBytes,
      (PENDING_FACTOR * after * PARTITIONS) / SAMPLE,
      1.5 * this.heldBytes,
    );
  }

  private async gather(crew: Crew): Promise<Emitted[]> {
    await this.flushAll(crew);
    return crew.share(finish, this.portions(crew, ALL_PARTITIONS));
  }

  private async flushAll(crew: Crew): Promise<void> {
    await crew.until(0);
    await Promise.all(crew.lanes.map((lane) => crew.run(lane, flush, undefined)));
  }

  private isInOneTable({ lanes }: Crew): boolean {
    return lanes.length === 1 && this.widenings === 0 && lanes[0]!.bet.isInTable;
  }

  /** Cuts the partitions that hold anything into tasks: several for each lane, unless they would be tiny. */
  private portions(crew: Crew, partitions: readonly number[]): FoldWork[] {
    const { foldBytes } = this.session.limits;
    const sources = crew.lanes.map(({ address }) => address);
    const sizes = partitions.map((partition) => crew.bytesIn(partition));
    const total = sizes.reduce((a, b) => a + b, 0);
    const target = Math.min(foldBytes, Math.max(foldBytes / 64, total / (4 * crew.size)));
    const portions: { bytes: number; partitions: number[] }[] = [];
    for (const [i, bytes] of sizes.entries()) {
      if (bytes === 0) continue;
      if ((portions.at(-1)?.bytes ?? Infinity) + bytes / 2 >= target)
        portions.push({ bytes: 0, partitions: [] });
      portions.at(-1)!.bytes += bytes;
      portions.at(-1)!.partitions.push(partitions[i]!);
    }
    // The largest first, so that none is left for one thread to finish alone.
    return portions.sort((a, b) => b.bytes - a.bytes).map(({ partitions }) => ({ sources, partitions }));
  }
}
