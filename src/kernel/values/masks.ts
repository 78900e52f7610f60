import { type I32, onEntry, type V128, vector128 } from '../../wasm/index.ts';
import { constantBytes } from '../runtime/constants.ts';
import type { Bytes } from './value.ts';

const LONGEST = 48;

/** Ones, then zeros: a window that starts `n` bytes before the middle keeps `n` bytes. */
const MASKS = new Uint8Array(2 * LONGEST).fill(0xff, 0, LONGEST);

/** Of the sixteen bytes at `offset` in a string of at most 48, zeroes those past its end. */
export function keepLeading(bytes: V128, length: I32, offset: number): V128 {
  const middle = onEntry(`masks.${offset}`, () => constantBytes(MASKS).add(LONGEST + offset));
  return bytes.and(vector128.load(middle.sub(length)));
}

export function leadingBytes({ address, length }: Bytes, offset: number): V128 {
  return keepLeading(vector128.load(address, offset), length, offset);
}
