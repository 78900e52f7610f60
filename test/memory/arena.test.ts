import { once } from 'node:events';
import { Worker } from 'node:worker_threads';
import { expect, test } from 'vitest';
import { SLACK } from '../../src/core/vectors.ts';
import { Arena, PAGE_BYTES } from '../../src/memory/arena.ts';
import { Lease } from '../../src/memory/lease.ts';
import { Random } from '../support/random.ts';

const MiB = 2 ** 20;
const smallArena = () => Arena.create(0, 16 * MiB);

/** Takes single pages until none is left. After a race the lowest may not come first, so they are sorted. */
function exhaust(arena: Arena, owner: number) {
  const addresses: number[] = [];
  expect(() => {
    for (;;) addresses.push(arena.allocate(owner, 1));
  }).toThrow(expect.objectContaining({ code: 'out_of_memory' }));
  return addresses.sort((a, b) => a - b);
}

test('random allocations never overlap, and are counted by owner', () => {
  const arena = smallArena();
  const random = new Random(1);
  let live: { owner: number; address: number; size: number }[] = [];

  for (let step = 0; step < 3000; step++) {
    const owner = random.between(1, 4);
    if (random.chance(0.02)) {
      arena.freeAll(owner);
      live = live.filter((run) => run.owner !== owner);
    } else if (live.length > 40 || (live.length > 0 && random.chance(0.4))) {
      arena.free(live.splice(random.below(live.length), 1)[0]!.address);
    } else {
      const bytes = random.pick([0, 1, PAGE_BYTES, PAGE_BYTES + 1, random.below(9 * PAGE_BYTES)]);
      const address = arena.allocate(owner, bytes);
      const size = arena.sizeOf(address);
      expect(size).toBe(Math.max(1, Math.ceil(bytes / PAGE_BYTES)) * PAGE_BYTES);
      expect(live.filter((run) => run.address < address + size && address < run.address + run.size)).toEqual(
        [],
      );
      live.push({ owner, address, size });
    }
    const total = (runs: typeof live) => runs.reduce((sum, run) => sum + run.size, 0);
    expect(arena.heldBytes(owner)).toBe(total(live.filter((run) => run.owner === owner)));
    expect(arena.heldBytes()).toBe(total(live));
  }
});

test('the lowest run that fits is reused', () => {
  const arena = smallArena();
  const [one, , three] = [1, 1, 3, 1].map((pages) => arena.allocate(1, pages * PAGE_BYTES));
  const { highWater } = arena;
  arena.free(one!);
  arena.free(three!);

  expect([2, 1].map((pages) => arena.allocate(2, pages * PAGE_BYTES))).toEqual([three, one]);
  expect(arena.highWater).toBe(highWater);
});

test('a refusal costs nothing, and all pages come back', () => {
  const arena = smallArena();
  const pages = exhaust(arena, 1);
  expect(pages.at(-1)).toBe(16 * MiB - PAGE_BYTES);
  expect(arena.heldBytes()).toBe(pages.length * PAGE_BYTES);

  arena.freeAll(1);
  expect(arena.allocate(2, pages.length * PAGE_BYTES)).toBe(pages[0]);
});

test('the peak outlasts a free, and ends with its owner', () => {
  const arena = smallArena();
  arena.free(arena.allocate(1, 5 * PAGE_BYTES));
  arena.allocate(1, 1);
  expect(arena.peakBytes(1)).toBe(5 * PAGE_BYTES);

  arena.freeAll(1);
  expect([arena.peakBytes(1), arena.peakBytes()]).toEqual([0, 5 * PAGE_BYTES]);
});

test('addresses above 2 GiB stay positive and usable', () => {
  const arena = Arena.create(3 * 2 ** 30);
  const address = arena.allocate(1, 3 * PAGE_BYTES);
  arena.write(address + 1, Uint8Array.of(1, 2, 3));

  expect(address).toBe(3 * 2 ** 30);
  expect([...arena.slice(address, 5)]).toEqual([0, 1, 2, 3, 0]);
  expect(arena.sizeOf(address)).toBe(3 * PAGE_BYTES);
  arena.free(address);
  expect(arena.heldBytes()).toBe(0);
});

test('a lease leaves slack after what it allocates, and clears used pages on request', () => {
  const lease = new Lease(smallArena(), 1);
  const address = lease.allocate(PAGE_BYTES);
  expect(lease.capacityOf(address)).toBe(2 * PAGE_BYTES - SLACK);

  lease.arena.slice(address, PAGE_BYTES).fill(0xff);
  lease.free(address);
  expect(lease.allocateZeroed(PAGE_BYTES)).toBe(address);
  expect(lease.arena.slice(address, PAGE_BYTES).some(Boolean)).toBe(false);
});

function startChurning(arena: Arena, owner: number, steps: number) {
  return new Worker(new URL('./churn.mjs', import.meta.url), {
    workerData: { memory: arena.memory, owner, steps },
  });
}

test('threads never share a page, even when they work for one owner', async () => {
  const arena = smallArena();
  const workers = [1, 1, 2, 3].map((owner) => startChurning(arena, owner, 40_000));
  const exits = await Promise.all(workers.map((worker) => once(worker, 'exit')));

  expect(exits.flat()).toEqual([0, 0, 0, 0]);
  expect(arena.heldBytes()).toBe(0);
  expect(exhaust(arena, 1)).toEqual(exhaust(smallArena(), 1));
});

test('a thread that is killed strands no page', async () => {
  const arena = smallArena();
  for (let owner = 1; owner <= 8; owner++) {
    const worker = startChurning(arena, owner, Infinity);
    await once(worker, 'message');
    await worker.terminate();
    arena.freeAll(owner);
    expect(arena.heldBytes(owner)).toBe(0);
  }
  expect(exhaust(arena, 1)).toEqual(exhaust(smallArena(), 1));
});
