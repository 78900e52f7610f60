import { BINARY, type DataType, FLOAT64, INT64 } from '../../core/types.ts';
import {
  type Cell,
  coerce,
  type F64,
  I32,
  type I64,
  i32,
  type Like,
  routine,
  type Value,
  variable,
  when,
} from '../../wasm/index.ts';
import { failIf } from '../runtime/host.ts';
import { allocateOnHeap } from '../runtime/region.ts';
import { copyWords } from '../values/bytes.ts';
import { type Bytes, holdsBytes, partsOf, SqlValue } from '../values/value.ts';

/** One piece of a reducer's state. Its type is also that of its column in an exported state. */
export interface StateField<Access = unknown> {
  readonly type: DataType;
  /** Zero or empty if absent. */
  readonly initial?: bigint | number;
  /** It holds a row number, which moves when the state is merged in behind other rows. */
  readonly isRowNumber?: boolean;
  /** It stays at its initial value for the first 2^31 rows, and so takes no room until then. */
  readonly onlyForManyRows?: boolean;
  /** What a buffer is likely to take of the cache, if that is more than usual. */
  readonly footprint?: number;
  /** `cells` are the parts of the value, and for bytes also their capacity. */
  access(cells: readonly Cell<Value>[]): Access;
}

export function initialValue({ type, initial = 0 }: Pick<StateField, 'type' | 'initial'>): SqlValue {
  const parts = partsOf(type).map((kind, word) =>
    coerce(kind, kind.type === 'i64' ? BigInt(initial) >> BigInt(64 * word) : initial),
  );
  return new SqlValue(type, parts);
}

/** The cells of a field that lives in registers. */
export function initialCells(field: Pick<StateField, 'type' | 'initial'>): Cell<Value>[] {
  const capacity = holdsBytes(field.type) ? [i32(0)] : [];
  return [...initialValue(field).parts, ...capacity].map((part) => variable(part));
}

export function integerField(
  options: Pick<StateField, 'initial' | 'isRowNumber' | 'onlyForManyRows'> = {},
): StateField<Cell<I64>> {
  return { type: INT64, ...options, access: ([cell]) => cell as Cell<I64> };
}

export function floatField(initial = 0): StateField<Cell<F64>> {
  return { type: FLOAT64, initial, access: ([cell]) => cell as Cell<F64> };
}

export interface ValueCell {
  readonly isInRegisters: boolean;
  get(): SqlValue;
  /** Keeps its own copy of bytes, and ignores the null flag. */
  set(value: SqlValue): void;
}

/** Holds any one value that is not null. */
export function valueField(type: DataType, initial?: bigint | number): StateField<ValueCell> {
  return {
    type,
    initial,
    access: (cells) => ({
      isInRegisters: cells.every(({ isVariable }) => isVariable),
      get: () =>
        new SqlValue(
          type,
          partsOf(type).map((_, i) => cells[i]!.get()),
        ),
      set: (value) => {
        if (holdsBytes(type)) new StateBuffer(cells).assign(value.bytes);
        else for (const [i, cell] of cells.entries()) cell.set(value.parts[i]!);
      },
    }),
  };
}

/** Holds bytes that can grow: the values of a median, the registers of a sketch. */
export function bufferField(footprint?: number): StateField<StateBuffer> {
  return { type: BINARY, footprint, access: (cells) => new StateBuffer(cells) };
}

export const LARGEST_BUFFER = 2 ** 31 - 2 ** 16;

/** Below this, a buffer grows fourfold: moving it costs more than the room does. */
const SMALL_BUFFER = 1024;

/** Refuses a size that is too large for a buffer or a work area. */
export function checkedSize(bytes: I64): I32 {
  failIf(
    bytes.gtU(LARGEST_BUFFER),
    'limit_exceeded',
    'The values kept for one group exceed 2 GiB. Split the group, or use an approximate aggregate.',
  );
  return bytes.toI32();
}

/** Moves a buffer to one with room for `needed` bytes and more, and returns its address and capacity. */
const regrow = routine('regrowBuffer', [I32, I32, I32, I32], [I32, I32], (address, length, old, needed) => {
  const grown = old.toI64U().shl(old.ltU(SMALL_BUFFER).toI64U().add(1)).min(LARGEST_BUFFER);
  const capacity = checkedSize(needed.toI64U().max(grown)).add(7).and(~7);
  // Eight more, so that a copy by words from an odd length stays inside.
  const moved = allocateOnHeap(capacity.add(8));
  copyWords(moved, { address, length });
  return [moved, capacity] as [I32, I32];
});

/** Bytes that a group owns. They move, so they must hold no addresses. */
export class StateBuffer {
  private readonly address: Cell<I32>;
  private readonly capacity: Cell<I32>;
  /** Lower it to drop bytes from the end. */
  readonly length: Cell<I32>;

  constructor(cells: readonly Cell<Value>[]) {
    [this.address, this.length, this.capacity] = cells as [Cell<I32>, Cell<I32>, Cell<I32>];
  }

  /** Valid until the buffer next grows. */
  get(): Bytes {
    return { address: this.address.get(), length: this.length.get() };
  }

  /**
   * Makes it longer by `bytes`, which are not cleared, and returns their address. If they do not fit,
   * `whenFull` first gets the chance to drop some.
   */
  extend(bytes: Like<I32>, whenFull?: () => void): I32 {
    const length = variable(this.length.get());
    when(length.get().add(bytes).gtU(this.capacity.get()), () => {
      whenFull?.();
      length.set(this.length.get());
      this.reserve(length.get().add(bytes));
    });
    this.length.set(length.get().add(bytes));
    return this.address.get().add(length.get());
  }

  /** Makes room for `bytes` in all. */
  reserve(bytes: Like<I32>): void {
    const old = this.capacity.get();
    when(old.ltU(bytes), () => {
      const [address, capacity] = regrow(this.address.get(), this.length.get(), old, bytes);
      this.address.set(address);
      this.capacity.set(capacity);
    });
  }

  append(bytes: Bytes, whenFull?: () => void): void {
    copyWords(this.extend(bytes.length, whenFull), bytes);
  }

  assign(bytes: Bytes): void {
    this.length.set(0);
    this.append(bytes);
  }
}
