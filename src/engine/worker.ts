import { Arena } from '../memory/arena.ts';
import './input/decompress.ts';
import './lane/finish-jobs.ts';
import './lane/pass-jobs.ts';
import './lane/scan-jobs.ts';
import './lookup/jobs.ts';
import { Executor, type Outcome, type Task } from './jobs.ts';

/** What a thread of the pool does with each task. */
export function createWorker(memory: WebAssembly.Memory): (task: Task) => Outcome | Promise<Outcome> {
  const executor = new Executor(new Arena(memory));
  return (task) => executor.loadAndExecute(task);
}
