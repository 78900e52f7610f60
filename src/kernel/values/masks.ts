import { onEntry, type V128, vector128 } from '../../wasm/index.ts';
import { constantBytes } from '../runtime/constants.ts';
import type { Bytes } from './value.ts';

const LONGEST = 48;

/** Ones, then zeros: a window that starts `n` bytes before the middle keeps `n` bytes. */
const MASKS = new Uint8Array(2 * LONGEST).fill(0xff, 0, LONGEST);

/** Sixteen bytes from `offset` on, with zeros past the end of a string of at most 48 bytes. */
export function leadingBytes({ address, length }: Bytes, offset: number): V128 {
  const middle = onEntry(leadingBytes, () => constantBytes(MASKS).add(LONGEST));
  return vector128.load(address, offset).and(vector128.load(middle.sub(length), offset));
}
