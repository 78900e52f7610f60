import { flushTable, indexTable } from '../../kernel/kernels/groups.ts';
import { clearRegion, Region } from '../../kernel/runtime/region.ts';
import { WIDEST_WINDOW } from '../../kernel/table/control.ts';
import { Table } from '../../kernel/table/table.ts';
import type { Lane } from './lane.ts';

/** A control byte and a row's address. */
const SLOT_BYTES = 5;

/** How full a table with this many slots may get. */
export type LoadLimit = (slots: number) => number;

/** For rows, which mostly find their key: a probe that has to search is a mispredicted branch. */
export const SPARSE: LoadLimit = (slots) => (slots <= 2 ** 14 ? 1 / 64 : 1 / 4);

/** For partitions whose keys come again and again. */
export const ROOMY: LoadLimit = (slots) => (slots <= 2 ** 16 ? 1 / 8 : DENSE(slots));

/** For the other partitions, where the table's size counts for more. */
export const DENSE: LoadLimit = (slots) => (slots <= 2 ** 21 ? 1 / 2 : 7 / 8);

/** The memory of a lane's swiss table. */
export class SwissTable {
  private readonly lane: Lane;
  private readonly table: ReturnType<typeof Table.view>;
  private readonly rowBytes: number;

  constructor(lane: Lane) {
    this.lane = lane;
    this.table = Table.view(lane.lease.arena, lane.frame.table);
    this.rowBytes = lane.blueprint.table.rowBytes;
  }

  get groups(): number {
    return (this.table.next - this.table.rows) / this.rowBytes;
  }

  /** The part that a probe reads. */
  get indexBytes(): number {
    return this.slots * SLOT_BYTES;
  }

  /** How much of the cache it takes to keep the table in use. */
  get footprint(): number {
    const { keys, state } = this.lane.blueprint;
    const keyBytes = keys.longStrings > 0 && state.buffers === 0 ? this.heapBytes : 0;
    return this.indexBytes + this.groups * (keys.words * 8 + state.footprint) + keyBytes;
  }

  /** Long keys, and the values that reducers keep. */
  get heapBytes(): number {
    return Region.view(this.lane.lease.arena, this.lane.context.heap).bytes;
  }

  addressOf(group: number): number {
    return this.table.rows + group * this.rowBytes;
  }

  /** Makes sure that there is a table. */
  open(load: LoadLimit): void {
    if (this.slots === 0) this.resize(this.lane.limits.firstSlots, load);
  }

  grow(load: LoadLimit): void {
    this.resize(this.slots * 2, load);
  }

  /** Grows until it is no fuller than `load`. */
  thinOut(load: LoadLimit): void {
    while (this.groups > this.slots * load(this.slots)) this.grow(DENSE);
  }

  /** Moves the groups to the lane's partitions. */
  flush(): void {
    this.lane.flush(flushTable, this.table.rows, this.table.next);
    this.clear();
  }

  clear(): void {
    const { table, lane } = this;
    if (table.next === table.rows) return;
    table.next = table.rows;
    this.clearIndex();
    clearRegion(lane.lease, lane.context.heap);
  }

  /** Gives back the memory of a table that has been cleared. */
  close(): void {
    const { table, lane } = this;
    lane.lease.free(table.slots);
    lane.lease.free(table.rows);
    table.slots = table.rows = table.next = table.end = 0;
  }

  private get slots(): number {
    return this.table.slots === 0 ? 0 : this.table.mask + 1;
  }

  private resize(slots: number, load: LoadLimit): void {
    const { table, lane } = this;
    const { lease } = lane;
    const used = table.next - table.rows;
    const room = Math.max(this.groups + 1, Math.floor(slots * load(slots))) * this.rowBytes;
    const rows = lease.allocate(room);
    lease.arena.write(rows, lease.arena.slice(table.rows, used));
    this.close();
    table.rows = rows;
    table.next = rows + used;
    table.end = rows + room;
    table.mask = slots - 1;
    table.slots = lease.allocate((slots + WIDEST_WINDOW) * SLOT_BYTES);
    table.controls = table.slots + (slots + WIDEST_WINDOW) * 4;
    this.clearIndex();
    lane.run(indexTable, table.rows, table.next);
  }

  private clearIndex(): void {
    const { slots } = this.table;
    this.lane.lease.arena.clear(slots, (this.slots + WIDEST_WINDOW) * SLOT_BYTES);
  }
}
