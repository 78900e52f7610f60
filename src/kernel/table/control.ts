import { type I32, type I64, int64, onEntry, V128, vector128 } from '../../wasm/index.ts';
import { constantInteger } from '../runtime/constants.ts';

/** A control byte is zero for an empty slot, and otherwise this bit over seven bits of the key's hash. */
export const FULL = 0x80;

/** The most slots that a probe looks at in one step. A table has this many to spare, so no window wraps. */
export const WIDEST_WINDOW = 16;

/** The control bytes of neighbouring slots. Each answer is a set of slots, as a mask. */
export interface Window {
  /** It may include a full slot with another tag, which the comparison of keys then rules out. */
  matching(control: I32): I64;
  empty(): I64;
}

export interface Prober {
  readonly width: number;
  load(address: I32): Window;
  /** The position of the first slot in a set that is not empty. */
  first(slots: I64): I32;
}

function everyByte(byte: number): I64 {
  return onEntry(`everyByte.${byte}`, () => constantInteger(0x0101_0101_0101_0101n * BigInt(byte)));
}

/** Eight slots in an ordinary register, where a set has the top bit of each slot's byte. */
const swar: Prober = {
  width: 8,
  load: (address) => {
    const bytes = int64.load(address);
    return {
      matching: (control) => {
        const difference = bytes.xor(control.toI64U().mul(everyByte(1)));
        // Only a zero byte borrows into a top bit that it did not have.
        return difference.sub(everyByte(1)).and(difference.xor(-1)).and(everyByte(FULL));
      },
      empty: () => bytes.xor(-1).and(everyByte(FULL)),
    };
  },
  first: (slots) => slots.trailingZeros().toI32().shrU(3),
};

/** Sixteen slots in a vector, where a set has one bit for each. Arm lacks an instruction to gather them. */
const simd: Prober = {
  width: WIDEST_WINDOW,
  load: (address) => {
    const bytes = vector128.load(address);
    return {
      matching: (control) => bytes.lanewise('i8x16', 'eq', V128.splat('i8x16', control)).topBits().toI64U(),
      empty: () => bytes.topBits().xor(0xffff).toI64U(),
    };
  },
  first: (slots) => slots.trailingZeros().toI32(),
};

export const PROBERS = { swar, simd } as const;
