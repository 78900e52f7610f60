import { ANALYTICS } from './analytics.ts';
import { DB_BENCHMARK } from './db-benchmark.ts';
import { FUNCTIONS } from './functions.ts';
import { KEYS } from './keys.ts';
import type { Workload } from './workload.ts';

export const WORKLOADS: readonly Workload[] = [...DB_BENCHMARK, ...KEYS, ...ANALYTICS, ...FUNCTIONS];

/** One workload for each way of finding a group: a quick check after a change. */
export const CORE: readonly string[] = [
  ...['base/q1', 'base/q3', 'base/q4', 'base/q5', 'base/q10'],
  ...['sparse/1k', 'sparse/1m', 'urls/1m'],
];

export function workloadNamed(name: string): Workload {
  const workload = WORKLOADS.find((candidate) => candidate.name === name);
  if (!workload) throw new Error(`There is no workload named ${name}.`);
  return workload;
}
