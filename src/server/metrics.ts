import { Counter, collectDefaultMetrics, Gauge, Histogram, Registry } from 'prom-client';
import type { Engine, Usage } from '../engine/api.ts';
import type { Gates } from './exchange/exchange.ts';

export interface Metrics {
  readonly registry: Registry;
  readonly duration: Histogram<'route' | 'status'>;
  readonly errors: Counter<'code'>;
  readonly bytes: Counter;
  readonly rows: Counter;
  readonly groups: Counter;
}

const DURATION_BUCKETS = [0.001, 0.0025, 0.005, 0.01, 0.025, 0.05, 0.1, 0.25, 0.5, 1, 2.5, 10, 60, 300];

/** By Prometheus' convention, the names of counters end in `_total`. */
const ENGINE_METRICS: readonly (readonly [keyof Usage, name: string, help: string])[] = [
  ['threads', 'threads', 'Worker threads'],
  ['openQueries', 'open_queries', 'Queries that hold memory'],
  ['queuedTasks', 'queued_tasks', 'Tasks that wait for a thread'],
  ['heldBytes', 'memory_held_bytes', 'Memory that queries hold'],
  ['budgetBytes', 'memory_budget_bytes', 'Memory that queries may hold'],
  ['spilledBytes', 'spilled_bytes_total', 'Bytes written to temporary files'],
  ['kernelHits', 'kernel_cache_hits_total', 'Queries whose kernel was cached'],
  ['kernelMisses', 'kernel_cache_misses_total', 'Queries whose kernel was compiled'],
];

export function createMetrics(engine: Engine, gates: Gates): Metrics {
  const registry = new Registry();
  const named = (name: string, help: string): { name: string; help: string; registers: Registry[] } => ({
    name: `swissagg_${name}`,
    help,
    registers: [registry],
  });

  collectDefaultMetrics({ register: registry });
  for (const [key, name, help] of ENGINE_METRICS) {
    new (name.endsWith('_total') ? Counter : Gauge)({
      ...named(name, help),
      collect(this: Counter | Gauge): void {
        this.reset();
        this.inc(engine.usage()[key]);
      },
    });
  }
  for (const state of ['running', 'waiting'] as const) {
    new Gauge({
      ...named(`requests_${state}`, `Requests that are ${state}, by the size of their bodies`),
      labelNames: ['size'],
      collect(): void {
        for (const [size, gate] of Object.entries(gates)) this.set({ size }, gate[state]);
      },
    });
  }

  return {
    registry,
    duration: new Histogram({
      ...named('request_duration_seconds', 'Time from the headers of a request to the end of its response'),
      labelNames: ['route', 'status'],
      buckets: DURATION_BUCKETS,
    }),
    errors: new Counter({ ...named('errors_total', 'Failed requests'), labelNames: ['code'] }),
    bytes: new Counter(named('input_bytes_total', 'Bytes of request bodies, after gzip')),
    rows: new Counter(named('input_rows_total', 'Rows aggregated')),
    groups: new Counter(named('groups_total', 'Groups formed')),
  };
}
