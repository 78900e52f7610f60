import type { Lease } from '../../memory/lease.ts';
import { coerce, I32, type Like, variable, when } from '../../wasm/index.ts';
import { context } from './context.ts';
import { hostFunction } from './host.ts';
import { struct } from './struct.ts';

/** A bump allocator over a list of blocks. Each block starts with the address of the one before it. */
export const Region = struct('cursor', 'end', 'lastBlock', 'bytes');

const BLOCK_HEADER = 16;
const LARGEST_BLOCK = 1 << 20;

/** Takes `bytes` from the region. Host functions use it to return strings. */
export function allocateIn(lease: Lease, address: number, bytes: number): number {
  const region = Region.view(lease.arena, address);
  const size = Math.ceil(bytes / 8) * 8;
  if (size > region.end - region.cursor) {
    const block = lease.allocate(BLOCK_HEADER + Math.max(size, Math.min(region.bytes >>> 1, LARGEST_BLOCK)));
    lease.arena.words[block >>> 2] = region.lastBlock;
    region.lastBlock = block;
    region.bytes += lease.capacityOf(block);
    region.cursor = block + BLOCK_HEADER;
    region.end = block + lease.capacityOf(block);
  }
  region.cursor += size;
  return region.cursor - size;
}

export function clearRegion(lease: Lease, address: number): void {
  const region = Region.view(lease.arena, address);
  for (let block = region.lastBlock; block !== 0; ) {
    const previous = lease.arena.words[block >>> 2]!;
    lease.free(block);
    block = previous;
  }
  region.cursor = region.end = region.lastBlock = region.bytes = 0;
}

const extend = hostFunction('extendRegion', [I32, I32], [I32], ({ lease }, region, bytes) =>
  allocateIn(lease, region >>> 0, bytes >>> 0),
);

function allocate(address: I32, bytes: Like<I32>): I32 {
  const region = Region.at(address);
  const size = coerce(I32, bytes).add(7).and(~7);
  const start = variable(region.cursor.get());
  when(
    // An empty region must grow even for no bytes, since the result has to be readable.
    size.geU(region.end.get().sub(start.get())),
    () => start.set(extend(address, size.add(8))),
    () => region.cursor.set(start.get().add(size)),
  );
  return start.get();
}

/** Memory for the strings and buffers of a table's groups. It lasts until the table is cleared. */
export function allocateOnHeap(bytes: Like<I32>): I32 {
  return allocate(context('heap'), bytes);
}

/** Memory for intermediate values. It lasts to the end of the morsel, or of the groups being finalized. */
export function allocateScratch(bytes: Like<I32>): I32 {
  return allocate(context('scratch'), bytes);
}

/** Gives back what lies past `end` in the latest allocation of scratch memory. */
export function returnScratch(end: I32): void {
  Region.at(context('scratch')).cursor.set(end.add(7).and(~7));
}
