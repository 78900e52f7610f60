import type { Worker } from 'node:worker_threads';

/** The threads that this process has running, as Node announces them. */
export const workers = new Set<Worker>();

process.on('worker', (worker) => {
  workers.add(worker);
  worker.on('exit', () => workers.delete(worker));
});
