import { workerData } from 'piscina';
import { createWorker } from '../src/engine/worker.ts';

export default createWorker(workerData);
