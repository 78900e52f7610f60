import type { Tuning } from '../../core/query.ts';
import type { Blueprint, Kernel } from '../../kernel/blueprint.ts';
import { Frame } from '../../kernel/frame.ts';
import type { Payload } from '../../kernel/groups/state.ts';
import type { Flush } from '../../kernel/kernels/groups.ts';
import { PARTITIONS } from '../../kernel/keys/hash.ts';
import { SPELLED_BYTES } from '../../kernel/keys/layout.ts';
import { Ranking } from '../../kernel/order/ranked.ts';
import { Context } from '../../kernel/runtime/context.ts';
import { createContext } from '../../kernel/runtime/program.ts';
import { clearRegion } from '../../kernel/runtime/region.ts';
import { COLUMN_BYTES } from '../../kernel/scan/columns.ts';
import { ADMISSION } from '../../kernel/states/rows.ts';
import { DIMENSION } from '../../kernel/table/direct.ts';
import { Table } from '../../kernel/table/table.ts';
import type { Lease } from '../../memory/lease.ts';
import type { Plan } from '../../sql/plan.ts';
import type { KernelCache } from '../kernel-cache.ts';
import type { Limits } from '../limits.ts';
import { Partitions } from './partitions.ts';

/** Rows and groups lie by their hash. Finished rows are ranked, and for a full sort then sorted into ranges. */
export const PAYLOAD_KINDS: readonly Payload['kind'][] = ['row', 'group'];
export const RECORD_KINDS = ['row', 'group', 'ranked', 'sorted'] as const;

export type RecordKind = (typeof RECORD_KINDS)[number];

/** Rows whose places are touched together: many more than can be in flight, and few enough to stay in cache. */
const EARLY_LOAD_ROWS = 1024;

const SETS_AT_FULL_SIZE = 4;

/** Sets up the memory of a lane, and returns the address that it is known by. */
export function createLane(lease: Lease, plan: Plan): number {
  const keys = plan.keys.length + 1;
  const parts = {
    table: Table.bytes,
    rowRecords: Partitions.bytes,
    groupRecords: Partitions.bytes,
    rankedRecords: Partitions.bytes,
    sortedRecords: Partitions.bytes,
    ranking: Ranking.bytes + PARTITIONS * 4,
    admission: ADMISSION.bytes,
    vectors: plan.columns.length * COLUMN_BYTES,
    dimensions: keys * DIMENSION.bytes,
    keyBytes: keys * SPELLED_BYTES,
  };
  const bytes = Object.values(parts).reduce((sum, size) => sum + size, Frame.bytes);
  const context = Context.view(lease.arena, createContext(lease));
  context.frame = lease.allocateZeroed(bytes);
  const frame = Frame.view(lease.arena, context.frame);
  let end = frame.address + Frame.bytes;
  for (const [part, size] of Object.entries(parts)) {
    frame[part as keyof typeof parts] = end;
    end += size;
  }
  Ranking.view(lease.arena, frame.ranking).counts = frame.ranking + Ranking.bytes;
  return context.address;
}

export function frameOf({ arena }: Lease, lane: number): ReturnType<typeof Frame.view> {
  return Frame.view(arena, Context.view(arena, lane).frame);
}

export function partitionsOf(lease: Lease, lane: number, kind: RecordKind): Partitions {
  return new Partitions(lease, frameOf(lease, lane)[`${kind}Records`]);
}

/** How many rows a lane has sent to one range of a full sort. */
export function rowsInRange(lease: Lease, lane: number, range: number): number {
  const { counts } = Ranking.view(lease.arena, frameOf(lease, lane).ranking);
  return lease.arena.words[(counts >>> 2) + range]!;
}

/** A lane while a thread works in it: its memory, and the kernels that run there. */
export class Lane {
  readonly lease: Lease;
  readonly blueprint: Blueprint;
  readonly limits: Limits;
  readonly context: ReturnType<typeof Context.view>;
  readonly frame: ReturnType<typeof Frame.view>;
  private readonly kernels: KernelCache;
  private readonly constants = new Map<Kernel, number>();

  constructor(lease: Lease, address: number, kernels: KernelCache, limits: Limits) {
    this.lease = lease;
    this.kernels = kernels;
    this.blueprint = kernels.blueprint;
    this.limits = limits;
    this.context = Context.view(lease.arena, address);
    this.frame = frameOf(lease, address);
  }

  /** Another lane of the same aggregation, which no other thread is in. */
  beside(address: number): Lane {
    return new Lane(this.lease, address, this.kernels, this.limits);
  }

  /** Runs a kernel until it ends or pauses, and returns its position. */
  run(kernel: Kernel, from: number, to: number): number {
    if (from >= to) return to;
    const { instance, constants } = this.kernels.get(kernel);
    let address = this.constants.get(kernel);
    if (address === undefined) {
      address = this.lease.allocate(constants.length);
      this.lease.arena.write(address, constants);
      this.constants.set(kernel, address);
    }
    this.context.constants = address;
    return instance.enter(this.lease, this.context.address).run(from, to) >>> 0;
  }

  loadsEarly(tableBytes: number, prefetch: Tuning['prefetch']): boolean {
    return prefetch === 'auto' ? tableBytes > this.limits.cachedBytes : prefetch === 'on';
  }

  /** Like `run`, for a kernel that reaches all over a table of `bytes`. If that pays, `touch` runs ahead of it. */
  probe(
    kernel: Kernel,
    touch: Kernel,
    bytes: number,
    { prefetch }: Pick<Tuning, 'prefetch'>,
    from: number,
    to: number,
  ): number {
    if (!this.loadsEarly(bytes, prefetch)) return this.run(kernel, from, to);
    for (let at = from; at < to; at += EARLY_LOAD_ROWS) {
      const end = Math.min(to, at + EARLY_LOAD_ROWS);
      this.run(touch, at, end);
      const reached = this.run(kernel, at, end);
      if (reached < end) return reached;
    }
    return to;
  }

  /** Runs a kernel to its end, calling `makeRoom` whenever it pauses. */
  complete(kernel: Kernel, from: number, to: number, makeRoom: () => void): void {
    for (let at = this.run(kernel, from, to); at < to; at = this.run(kernel, at, to)) makeRoom();
  }

  /** Runs a kernel that writes records to the lane's partitions. */
  scatter(kernel: Kernel, from: number, to: number, kind: RecordKind): void {
    const partitions = this.partitions(kind);
    if (from < to) this.frame.hasRecords = 1;
    this.complete(kernel, from, to, () =>
      partitions.extend(this.frame.fullPartition, this.frame.wantedBytes),
    );
  }

  /** Tables are this many times smaller when flushing them multiplies their groups. */
  get tableShrinkage(): number {
    return Math.max(1, this.frame.sharedSets / SETS_AT_FULL_SIZE);
  }

  /** Moves a table's groups to the lane's partitions. */
  flush({ asIs, inSet }: Flush, from: number, to: number): void {
    const { frame } = this;
    const { sharedSets, set } = frame;
    if (sharedSets === 0) this.scatter(asIs, from, to, 'group');
    for (frame.set = 0; frame.set < sharedSets; frame.set++) this.scatter(inSet, from, to, 'group');
    frame.set = set;
  }

  partitions(kind: RecordKind): Partitions {
    return partitionsOf(this.lease, this.context.address, kind);
  }

  clearScratch(): void {
    clearRegion(this.lease, this.context.scratch);
  }

  /** Frees what only this task needed. */
  leave(): void {
    this.clearScratch();
    for (const address of this.constants.values()) this.lease.free(address);
  }
}
