import { type I32, type Like, when } from '../../wasm/index.ts';
import { context } from '../runtime/context.ts';
import { allocateScratch, Region } from '../runtime/region.ts';
import { copyWords } from '../values/bytes.ts';
import type { Bytes } from '../values/value.ts';
import { checkedSize } from './fields.ts';

/**
 * Lends scratch memory to `use`, and takes it back unless more was allocated behind it. So one group after
 * another works in the same bytes, which stay in the cache.
 */
export function borrowScratch<T>(bytes: Like<I32>, use: (address: I32) => T): T {
  const { cursor } = Region.at(context('scratch'));
  const address = allocateScratch(bytes);
  const mark = cursor.get();
  const result = use(address);
  when(cursor.get().eq(mark), () => cursor.set(address));
  return result;
}

export function borrowCopy<T>(original: Bytes, use: (copy: Bytes) => T): T {
  return borrowScratch(original.length, (address) => {
    copyWords(address, original);
    return use({ address, length: original.length });
  });
}

/** The size of an array with an item for each of a group's values. */
export function arrayBytes(count: I32, itemBytes: number): I32 {
  return checkedSize(count.toI64U().mul(itemBytes));
}
