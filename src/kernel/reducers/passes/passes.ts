import { type I32, type I64, onEntry, when } from '../../../wasm/index.ts';
import { constantInteger } from '../../runtime/constants.ts';
import type { StateBuffer } from '../fields.ts';
import type { RecordLayout } from '../records.ts';
import { borrowCopy } from '../scratch.ts';

/** How a reducer is to work when a group's values do not fit in memory, and can be read several times. */
export interface Passes {
  /** What one group may keep. */
  readonly bytes: number;
  /** The same on every thread. */
  readonly seed: bigint;
}

/** So many values are kept however long they are, or a pass might get nowhere. */
export const FEWEST_KEPT = 256;

export function seedOf(passes: Passes): I64 {
  return onEntry(passes, () => constantInteger(passes.seed));
}

export function dropRecords(
  layout: RecordLayout,
  buffer: StateBuffer,
  isDropped: (record: I32) => I32,
): void {
  borrowCopy(buffer.get(), (copy) => {
    buffer.length.set(0);
    layout.forEach(copy, (address, length) =>
      when(isDropped(address).not(), () => buffer.append({ address, length })),
    );
  });
}
