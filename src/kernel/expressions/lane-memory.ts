import { type I32, perModule, uint32, when } from '../../wasm/index.ts';
import { constantBytes } from '../runtime/constants.ts';

/** Memory that starts as zeros and lasts as long as the lane, which has its own copy of the constants. */
export function laneMemory(name: string, bytes: number): I32 {
  return constantBytes(perModule(`laneMemory ${name}`, () => new Uint8Array(bytes)));
}

/** Remembers the answers of a host function, so that a kernel seldom has to ask. */
export interface LaneCache {
  readonly name: string;
  /** A power of two. */
  readonly entries: number;
  /** Each entry starts with its key. */
  readonly entryBytes: number;
}

/** The address of the entry for a key other than 0, which `fill` completes if it is new. */
export function cached(cache: LaneCache, key: I32, hash: I32, fill: (entry: I32) => void): I32 {
  const { name, entries, entryBytes } = cache;
  const entry = laneMemory(name, entries * entryBytes).add(hash.and(entries - 1).mul(entryBytes));
  when(uint32.load(entry).ne(key), () => {
    fill(entry);
    uint32.store(entry, key);
  });
  return entry;
}
