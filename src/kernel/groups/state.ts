import { type DataType, INT64 } from '../../core/types.ts';
import {
  type Cell,
  type I32,
  type I64,
  i32,
  type Jump,
  uint32,
  type Value,
  vector128,
  when,
} from '../../wasm/index.ts';
import { initialValue, type StateField } from '../reducers/fields.ts';
import type { Fields, State } from '../reducers/reducer.ts';
import { slotBytes, slotCells } from '../values/slots.ts';
import { anyOf, holdsBytes, partsOf, SqlValue, unlessNull } from '../values/value.ts';
import type { Accumulators } from './accumulators.ts';
import { RowUpdate } from './row-update.ts';

/** What one input row brings to its group. */
export interface RowPayload {
  readonly kind: 'row';
  readonly inputs: readonly SqlValue[];
  readonly row: I64;
}

/** What some rows of a group have come to, spelled out in full so that it means the same in any layout. */
export interface GroupPayload {
  readonly kind: 'group';
  readonly rows: I64;
  readonly accumulators: readonly { readonly count: I64; readonly fields: readonly SqlValue[] }[];
}

export type Payload = RowPayload | GroupPayload;

/** Where a group's state is: for each slot, the cells of its value, and for bytes also of their capacity. */
export type StateCells = readonly (readonly Cell<Value>[])[];

interface Slot extends Pick<StateField, 'type' | 'initial' | 'isRowNumber' | 'footprint'> {
  readonly name: string;
}

/** Accumulators that take the same rows share one count of them. */
interface Counter {
  readonly slot: number;
  readonly filter: number | undefined;
  readonly nullableArgs: readonly number[];
  readonly members: number[];
}

/** A buffer soon has a page to itself, and the processor can keep track of only so many pages. */
const BUFFER_FOOTPRINT = 1024;

/** The counts and fields that a group stores, and every operation on them. */
export class StateLayout {
  /** The first counts all rows. */
  readonly slots: Slot[] = [{ name: 'rows', type: INT64 }];
  readonly bytes: number = 0;
  private readonly accumulators: Accumulators;
  private readonly offsets: number[] = [];
  private readonly counters = new Map<string, Counter>();
  private readonly counterOf: Counter[] = [];
  /** For each accumulator, the slot of each field that has one. */
  private readonly fieldSlots: readonly (number | undefined)[][];

  constructor(accumulators: Accumulators, nullableInputs: readonly boolean[], manyRows: boolean) {
    this.accumulators = accumulators;
    this.counter('rows', undefined, []);
    this.fieldSlots = accumulators.all.map(({ reducer, args, filter }, i) => {
      const skipping = args.filter(
        (arg, position) => nullableInputs[arg] && !reducer.keepsNulls?.includes(position),
      );
      this.counterOf[i] = this.counter(`${i}.count`, filter, [...new Set(skipping)].sort());
      this.counterOf[i].members.push(i);
      return Object.entries(reducer.fields).map(([name, field]) =>
        field.onlyForManyRows && !manyRows
          ? undefined
          : this.slots.push({ ...field, name: `${i}.${name}` }) - 1,
      );
    });
    const sizes = this.slots.map(({ type }) => slotBytes(type) + (holdsBytes(type) ? 4 : 0));
    // Whole words first, which keeps them aligned.
    for (const slot of [...sizes.keys()].sort(
      (a, b) => Math.sign(sizes[a]! % 8) - Math.sign(sizes[b]! % 8),
    )) {
      this.offsets[slot] = this.bytes;
      this.bytes += sizes[slot]!;
    }
  }

  get buffers(): number {
    return this.slots.filter(({ type }) => holdsBytes(type)).length;
  }

  /** What a group takes of the cache. */
  get footprint(): number {
    const buffers = this.slots.filter(({ type }) => holdsBytes(type));
    return buffers.reduce((bytes, { footprint = BUFFER_FOOTPRINT }) => bytes + footprint, this.bytes);
  }

  at(address: I32, offset = 0): StateCells {
    return this.slots.map(({ type }, slot) => {
      const at = offset + this.offsets[slot]!;
      return [...slotCells(type, address, at), ...(holdsBytes(type) ? [uint32.at(address, at + 8)] : [])];
    });
  }

  initialize(cells: StateCells): void {
    for (const [slot, parts] of cells.entries()) {
      const initial = initialValue(this.slots[slot]!);
      for (const [i, cell] of parts.entries()) cell.set(initial.parts[i] ?? 0);
    }
  }

  rows(cells: StateCells): I64 {
    return countCell(cells, 0).get();
  }

  get hasShortcuts(): boolean {
    return this.accumulators.all.some(({ reducer }) => reducer.shortcut);
  }

  /**
   * `apply` for a state in memory, where some updates can be done two at a time. With `decline` it takes the
   * reducers' shortcuts, or jumps there before changing anything.
   */
  applyAt(address: I32, offset: number, payload: Payload, decline?: Jump): void {
    const cells = this.at(address, offset);
    if (payload.kind === 'group') return void this.apply(cells, payload);
    const updates = [...this.counters.values()].map((counter) =>
      this.rowUpdate(cells, counter, payload, address.add(offset)),
    );
    if (decline) for (const update of updates) update.expectShortcuts(decline);
    for (const update of updates) update.run(decline !== undefined);
  }

  /** With `again`, the payload has been counted, and only the reducers that work in passes see it. */
  apply(cells: StateCells, payload: Payload, again = false): void {
    const inPasses = (member: number): boolean =>
      this.accumulators.all[member]!.reducer.endPass !== undefined;
    for (const all of this.counters.values()) {
      const counter = again ? { ...all, members: all.members.filter(inPasses) } : all;
      if (again && counter.members.length === 0) continue;
      const count = again ? countCell(cells, counter.slot).get() : undefined;
      if (payload.kind === 'row') this.rowUpdate(cells, counter, payload).run(false);
      else this.combine(cells, counter, payload);
      if (count) countCell(cells, counter.slot).set(count);
    }
  }

  /** Whether any reducer needs another pass. */
  endPass(cells: StateCells): I32 {
    return (
      anyOf(this.accumulators.all.map(({ reducer }, i) => reducer.endPass?.(this.state(cells, i)))) ?? i32(0)
    );
  }

  finalize(cells: StateCells, aggregate: number, type: DataType): SqlValue {
    const { implementation, accumulator } = this.accumulators.aggregates[aggregate]!;
    const count = countCell(cells, this.counterOf[accumulator]!.slot).get();
    return unlessNull(type, implementation.definedOverNoRows ? undefined : count.isZero(), () =>
      implementation.finalize(this.state(cells, accumulator), count),
    );
  }

  /** The value of each slot. */
  valuesAt(cells: StateCells): SqlValue[] {
    const partsAt = (type: DataType, slot: number): Value[] =>
      partsOf(type).map((_, i) => cells[slot]![i]!.get());
    return this.slots.map(({ type }, slot) => new SqlValue(type, partsAt(type, slot)));
  }

  payloadAt(cells: StateCells): GroupPayload {
    return this.toPayload(this.valuesAt(cells));
  }

  toPayload(slots: readonly SqlValue[]): GroupPayload {
    const accumulators = this.accumulators.all.map(({ reducer }, i) => ({
      count: slots[this.counterOf[i]!.slot]!.integer,
      fields: Object.values(reducer.fields).map(
        (field, f) => slots[this.fieldSlots[i]![f] ?? -1] ?? initialValue(field),
      ),
    }));
    return { kind: 'group', rows: slots[0]!.integer, accumulators };
  }

  fromPayload(payload: GroupPayload): SqlValue[] {
    const slots: SqlValue[] = [];
    for (const counter of this.counters.values()) {
      slots[counter.slot] = new SqlValue(INT64, [countIn(payload, counter)]);
    }
    for (const [i, { fields }] of payload.accumulators.entries()) {
      for (const [f, slot] of this.fieldSlots[i]!.entries()) if (slot !== undefined) slots[slot] = fields[f]!;
    }
    return slots;
  }

  private rowUpdate(
    cells: StateCells,
    counter: Counter,
    { inputs, row }: RowPayload,
    address?: I32,
  ): RowUpdate {
    const ruledOut = counter.filter === undefined ? undefined : inputs[counter.filter]!.isTrue().not();
    const members = counter.members.map((member) => {
      const { reducer, args } = this.accumulators.all[member]!;
      const isPaired = address !== undefined && this.isPlainSumAfter(counter.slot, member);
      return {
        reducer,
        state: this.state(cells, member),
        args: args.map((arg, position) =>
          reducer.keepsNulls?.includes(position) ? inputs[arg]! : inputs[arg]!.withNull(undefined),
        ),
        withCount: isPaired ? vector128.at(address, this.offsets[counter.slot]) : undefined,
      };
    });
    const isSkipped = anyOf([ruledOut, ...counter.nullableArgs.map((arg) => inputs[arg]!.isNull)]);
    return new RowUpdate(countCell(cells, counter.slot), members, row, isSkipped);
  }

  private isPlainSumAfter(count: number, accumulator: number): boolean {
    const [first, ...others] = this.fieldSlots[accumulator]!;
    const isNext = first !== undefined && this.offsets[first] === this.offsets[count]! + 8;
    return (
      isNext &&
      others.every((slot) => slot === undefined) &&
      this.accumulators.all[accumulator]!.reducer.addsArgument === true
    );
  }

  private combine(cells: StateCells, counter: Counter, payload: GroupPayload): void {
    const other = countIn(payload, counter);
    when(other.ne(0), () => {
      const own = countCell(cells, counter.slot).get();
      countCell(cells, counter.slot).set(own.add(other));
      for (const member of counter.members) {
        const { reducer } = this.accumulators.all[member]!;
        const otherState = fixedState(reducer.fields, payload.accumulators[member]!.fields);
        reducer.combine(this.state(cells, member), otherState, { own, other });
      }
    });
  }

  private state(cells: StateCells, accumulator: number): State<Fields> {
    return access(
      this.accumulators.all[accumulator]!.reducer.fields,
      (field, f) => cells[this.fieldSlots[accumulator]![f] ?? -1] ?? fixedCells(initialValue(field)),
    );
  }

  private counter(name: string, filter: number | undefined, nullableArgs: readonly number[]): Counter {
    const condition = `${filter} ${nullableArgs}`;
    if (!this.counters.has(condition)) {
      const slot = this.counters.size === 0 ? 0 : this.slots.push({ name, type: INT64 }) - 1;
      this.counters.set(condition, { slot, filter, nullableArgs, members: [] });
    }
    return this.counters.get(condition)!;
  }
}

/** A state over values in registers, which ignores writes. */
export function fixedState(fields: Fields, values: readonly SqlValue[]): State<Fields> {
  return access(fields, (_, f) => fixedCells(values[f]!));
}

function access(
  fields: Fields,
  cellsOf: (field: StateField, position: number) => readonly Cell<Value>[],
): State<Fields> {
  return Object.fromEntries(
    Object.entries(fields).map(([name, field], f) => [name, field.access(cellsOf(field, f))]),
  );
}

function fixedCells({ type, parts }: SqlValue): Cell<Value>[] {
  return [...parts, ...(holdsBytes(type) ? [i32(0)] : [])].map((part) => ({
    get: () => part,
    set: () => {},
    isFixed: true,
  }));
}

function countCell(cells: StateCells, slot: number): Cell<I64> {
  return cells[slot]![0] as Cell<I64>;
}

function countIn(payload: GroupPayload, { slot, members }: Counter): I64 {
  return slot === 0 ? payload.rows : payload.accumulators[members[0]!]!.count;
}
