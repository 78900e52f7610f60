import { randomInt } from 'node:crypto';
import type { Worker } from 'node:worker_threads';

// Preloaded into the service, which knows nothing of it: it watches the process's memory, and kills its workers.

export type Order = 'measure' | 'kill';

export interface Reading {
  readonly residentBytes: number;
  readonly peakBytes: number;
  readonly killed: number;
}

const workers = new Set<Worker>();
let peakBytes = 0;
let killed = 0;

process.on('worker', (worker) => {
  workers.add(worker.on('exit', () => workers.delete(worker)));
});

// Sampled, because the peak that the system records starts at the size of the parent process.
setInterval(() => {
  peakBytes = Math.max(peakBytes, process.memoryUsage.rss());
}, 10).unref();

process.on('message', (order: Order) => {
  if (order === 'kill' && workers.size > 0) {
    void [...workers][randomInt(workers.size)]!.terminate();
    killed++;
  }
  process.send!({ residentBytes: process.memoryUsage.rss(), peakBytes, killed } satisfies Reading);
});
process.on('disconnect', () => process.exit(1));
process.channel!.unref();
