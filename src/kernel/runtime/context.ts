import { exported, globalVariable, I32, onEntry } from '../../wasm/index.ts';
import { struct } from './struct.ts';

/**
 * The start of a lane's memory: how any routine of a kernel finds what belongs to the lane that runs it.
 * `lender` owns pages of another request that the lane may read, which only checked kernels need to know.
 */
export const Context = struct('owner', 'constants', 'heap', 'scratch', 'frame', 'lender');

const current = globalVariable();

export function context(field: keyof ReturnType<typeof Context.at>): I32 {
  return onEntry(`context.${field}`, () => Context.at(current.get())[field].get());
}

/** Makes `lane` the context of the calls that follow, on this thread. */
export function exportEnter(): void {
  exported('enter', [I32], [], (lane) => current.set(lane));
}
