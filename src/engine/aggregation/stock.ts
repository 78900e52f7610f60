import type { KernelSpec } from '../../kernel/blueprint.ts';
import { PARTITIONS } from '../../kernel/keys/hash.ts';
import type { LaneJob } from '../lane/job.ts';
import { PAYLOAD_KINDS, partitionsOf, RECORD_KINDS, type RecordKind } from '../lane/lane.ts';
import type { Portion, Spilled } from '../lane/portion.ts';
import { flush, reload, spillRecords } from '../lane/scan-jobs.ts';
import type { Session } from '../session.ts';
import type { Crew } from './crew.ts';

export const ALL_PARTITIONS: readonly number[] = Array.from({ length: PARTITIONS }, (_, i) => i);

/** A task takes about this many times the bytes of its records, and those in flight this share of the budget. */
const WORKING_FACTOR = 4;
const WORKING_SHARE = 3 / 4;
/** A partition with more than this share of the budget is not folded while the input still fills the memory. */
const COMPACTING_SHARE = 1 / 32;

/** Partitions that make one task. */
export interface Lot {
  readonly kinds: readonly RecordKind[];
  readonly partitions: readonly number[];
  readonly bytes: number;
}

/** All records of an aggregation, in its lanes and on disk, and the dealing of them to tasks. */
export class Stock {
  private readonly session: Session;
  private readonly crew: Crew;
  /** By the spec that they were written under, and by partition. */
  private readonly spilled = new Map<KernelSpec, Spilled[][]>();

  constructor(session: Session, crew: Crew) {
    this.session = session;
    this.crew = crew;
  }

  /** Moves every lane's groups to its partitions, under the newest spec. */
  async flush(): Promise<void> {
    const { crew } = this;
    await crew.until(0);
    await Promise.all(crew.lanes.map((lane) => crew.run(lane, flush, undefined)));
  }

  /** Moves records to disk. The lanes must have been flushed since they last scanned. */
  async spill(partitions = ALL_PARTITIONS): Promise<void> {
    const { crew } = this;
    await crew.until(0);
    const file = this.session.spillFile();
    const portions = this.lots(RECORD_KINDS, partitions, false).map((lot) => ({
      ...this.inMemory(lot),
      file,
    }));
    for (const extent of (await crew.share(spillRecords, portions)).flat()) {
      this.onDisk(crew.spec)[extent.partition]!.push(extent);
    }
  }

  /** Rewrites what was spilled before the shape last changed. */
  async reload(): Promise<void> {
    const { crew, session } = this;
    for (const [spec, byPartition] of this.spilled) {
      if (spec === crew.spec) continue;
      for (const extent of byPartition.flat()) {
        await this.relieve();
        await crew.until(crew.size - 1);
        const { partition } = extent;
        const file = session.spillFile();
        const portion = {
          sources: [],
          kinds: PAYLOAD_KINDS,
          partitions: [partition],
          spilled: [extent],
          file,
        };
        crew.start((lane) => crew.run(lane, reload, { portion, spec: spec.id }, spec));
      }
      this.spilled.delete(spec);
    }
    await crew.until(0);
  }

  /** No lane may be busy. */
  bytesIn(kinds: readonly RecordKind[], partition: number, withSpilled = true): number {
    let bytes = 0;
    for (const kind of kinds) {
      for (const { address } of this.crew.lanes) {
        bytes += partitionsOf(this.session.lease, address, kind).bytesIn(partition);
      }
    }
    for (const { kind, length } of (withSpilled && this.spilled.get(this.crew.spec)?.[partition]) || []) {
      if (kinds.includes(kind)) bytes += length;
    }
    return bytes;
  }

  /** Cuts the partitions that hold anything into lots, in order: several for each lane, unless they would be tiny. */
  lots(kinds: readonly RecordKind[], partitions = ALL_PARTITIONS, withSpilled = true, most?: number): Lot[] {
    const { foldBytes } = this.session.limits;
    const sizes = partitions.map((partition) => this.bytesIn(kinds, partition, withSpilled));
    const total = sizes.reduce((a, b) => a + b, 0);
    const target = Math.min(most ?? foldBytes, Math.max(foldBytes / 64, total / (4 * this.crew.size)));
    const lots: { kinds: readonly RecordKind[]; partitions: number[]; bytes: number }[] = [];
    for (const [i, bytes] of sizes.entries()) {
      if (bytes === 0) continue;
      if ((lots.at(-1)?.bytes ?? Infinity) + bytes / 2 >= target)
        lots.push({ kinds, partitions: [], bytes: 0 });
      lots.at(-1)!.bytes += bytes;
      lots.at(-1)!.partitions.push(partitions[i]!);
    }
    return lots;
  }

  /** What is in memory of those partitions that there is room to fold early. */
  compactable(partitions: readonly number[]): Portion[] {
    const most = this.session.budget * COMPACTING_SHARE;
    const small = partitions.filter((partition) => this.bytesIn(PAYLOAD_KINDS, partition, false) <= most);
    return this.lots(PAYLOAD_KINDS, small, false).map((lot) => this.inMemory(lot));
  }

  /** Runs a job on each lot, and spills between them if memory runs short. */
  async deal<L extends Lot, Args, Result>(
    job: LaneJob<Args, Result>,
    lots: readonly L[],
    argsFor: (portion: Portion, lot: L) => Args,
  ): Promise<Result[]> {
    const portions = async function* (stock: Stock): AsyncIterable<Args> {
      for (const lot of lots) {
        const needed = WORKING_FACTOR * lot.bytes;
        await stock.crew.until(Math.max(0, Math.floor((WORKING_SHARE * stock.session.budget) / needed) - 1));
        await stock.relieve(needed);
        yield argsFor(stock.take(lot), lot);
      }
    };
    return this.crew.share(job, portions(this));
  }

  /** The part of a lot that is in memory. */
  private inMemory({ kinds, partitions }: Omit<Lot, 'bytes'>): Portion {
    return {
      sources: this.crew.lanes.map(({ address }) => address),
      kinds,
      partitions,
      spilled: [],
      file: undefined,
    };
  }

  /** Removes a lot from the stock. */
  take(lot: Omit<Lot, 'bytes'>): Portion {
    const byPartition = this.spilled.get(this.crew.spec);
    if (byPartition === undefined) return this.inMemory(lot);
    const spilled = lot.partitions.flatMap((partition) => {
      const all = byPartition[partition]!;
      byPartition[partition] = all.filter(({ kind }) => !lot.kinds.includes(kind));
      return all.filter(({ kind }) => lot.kinds.includes(kind));
    });
    return { ...this.inMemory(lot), spilled, file: this.session.spillFile() };
  }

  /** Spills if memory is short, or would be with `needed` bytes more. */
  async relieve(needed = 0): Promise<void> {
    if (this.session.mustSpill || this.session.lacksRoomFor(needed)) await this.spill();
  }

  private onDisk(spec: KernelSpec): Spilled[][] {
    if (!this.spilled.has(spec)) {
      this.spilled.set(
        spec,
        ALL_PARTITIONS.map(() => []),
      );
    }
    return this.spilled.get(spec)!;
  }
}
