import { byteWidth, type DataType } from '../../core/types.ts';
import {
  type Cell,
  type I32,
  type I64,
  i32,
  int64,
  type Jump,
  onEntry,
  uint32,
  when,
} from '../../wasm/index.ts';
import { frame } from '../frame.ts';
import type { StateCells, StateLayout } from '../groups/state.ts';
import type { Feed } from '../loop.ts';

/**
 * One key of a direct table, whose values from `base` on take `size` places; null takes the place after them.
 * `lowest` and `highest` are what `measure` found. These are byte offsets.
 */
export const DIMENSION = { base: 0, lowest: 8, highest: 16, size: 24, stride: 28, bytes: 32 } as const;

/** A key as a number: an integer, or an index into a dictionary. */
export interface Code {
  readonly value: I64;
  readonly isNull: I32 | undefined;
  /** It is a dictionary's index, which is always in range. */
  readonly isIndex: boolean;
}

export function canBeDirect(type: DataType): boolean {
  return (
    type.kind === 'boolean' || (!['float', 'fixedBinary'].includes(type.kind) && (byteWidth(type) ?? 9) <= 8)
  );
}

function dimension(key: number, field: 'size' | 'stride'): I32 {
  return onEntry(`dimension.${key}.${field}`, () =>
    uint32.load(frame('dimensions'), key * DIMENSION.bytes + DIMENSION[field]),
  );
}

function wide(key: number, field: 'base' | 'lowest' | 'highest'): Cell<I64> {
  return int64.at(frame('dimensions'), key * DIMENSION.bytes + DIMENSION[field]);
}

function base(key: number): I64 {
  return onEntry(`dimension.${key}.base`, () => wide(key, 'base').get());
}

/** An array with a state for every combination of small keys. It needs no hash, no probe and no key. */
export class DirectLayout {
  readonly cellBytes: number;
  private readonly state: StateLayout;

  constructor(state: StateLayout) {
    this.state = state;
    this.cellBytes = Math.ceil(state.bytes / 8) * 8;
  }

  /** Pauses if a key is out of range. */
  find(codes: readonly Code[], pause: Jump): I32 {
    return codes.reduce((sum, { value, isNull, isIndex }, key) => {
      const place = isIndex ? value : value.sub(base(key));
      if (!isIndex) {
        const outside = place.geU(
          onEntry(`dimension.${key}.wideSize`, () => dimension(key, 'size').toI64U()),
        );
        pause(isNull === undefined ? outside : outside.and(isNull.not()));
      }
      const index = isNull?.select(dimension(key, 'size'), place.toI32()) ?? place.toI32();
      return sum.add(index.mul(key === 0 ? this.cellBytes : dimension(key, 'stride')));
    }, frame('cells'));
  }

  measure(codes: readonly Code[]): void {
    for (const [key, { value, isNull, isIndex }] of codes.entries()) {
      if (isIndex) continue;
      const [lowest, highest] = [wide(key, 'lowest'), wide(key, 'highest')];
      when(isNull?.not() ?? i32(1), () => {
        when(value.lt(lowest.get()), () => lowest.set(value));
        when(value.gt(highest.get()), () => highest.set(value));
      });
    }
  }

  /** Every cell, by its address. */
  readonly cells: Feed<{ state: StateCells; address: I32 }> = (address, visit) => {
    visit({ state: this.state.at(address), address });
    return address.add(this.cellBytes);
  };

  /** The inverse of `find`. */
  codesOf(address: I32, keys: number): Omit<Code, 'isIndex'>[] {
    const codes: Omit<Code, 'isIndex'>[] = [];
    let offset = address.sub(frame('cells'));
    for (let key = keys - 1; key >= 0; key--) {
      const stride = key === 0 ? i32(this.cellBytes) : dimension(key, 'stride');
      const index = offset.divU(stride);
      offset = offset.sub(index.mul(stride));
      codes[key] = { value: index.toI64U().add(base(key)), isNull: index.eq(dimension(key, 'size')) };
    }
    return codes;
  }
}
