// A thread that allocates and frees, and fails if another thread writes to a page that it holds.
import assert from 'node:assert';
import { parentPort, threadId, workerData } from 'node:worker_threads';
import { Arena, PAGE_BYTES } from '../../dist/src/memory/arena.js';

const { memory, owner, steps } = workerData;
const arena = new Arena(memory);
const held = [];

function firstWords(address) {
  return Array.from(
    { length: arena.sizeOf(address) / PAGE_BYTES },
    (_, page) => (address + page * PAGE_BYTES) >>> 2,
  );
}

function release(address) {
  for (const word of firstWords(address)) assert.equal(Atomics.load(arena.words, word), threadId);
  arena.free(address);
}

for (let step = 0; step < steps; step++) {
  const address = arena.allocate(owner, (1 + ((step * threadId) % 5)) * PAGE_BYTES);
  for (const word of firstWords(address)) Atomics.store(arena.words, word, threadId);
  if (held.push(address) > 16) release(held.splice(step % 16, 1)[0]);
  if (step === 1000) parentPort.postMessage('running');
}
held.forEach(release);
