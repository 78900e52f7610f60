import type { Query } from '../core/query.ts';
import type { Engine as CoreEngine, EngineOptions } from '../engine/api.ts';
import { createEngine as createCoreEngine } from '../engine/engine.ts';
import { LiveAggregation, type OpenOptions } from './live-aggregation.ts';
import type { PositionalQuery } from './positional.ts';

export interface Engine extends CoreEngine {
  /** An aggregation in this process's memory, to append to and read from for as long as it is needed. */
  open(query: Query | PositionalQuery, options?: OpenOptions): LiveAggregation;
}

/** Threads start with the first input that is large enough to need them, and never keep the process alive. */
export async function createEngine(options?: EngineOptions): Promise<Engine> {
  const engine = await createCoreEngine(options);
  const open: Engine['open'] = (query, options) => new LiveAggregation(engine, query, options);
  return Object.assign(engine, { open });
}
