export { type ErrorCode, SwissaggError } from './core/errors.ts';
export type { Query, QueryOptions, ShortQuery } from './core/query.ts';
export type { Engine, EngineOptions, Input, Result, Statistics, Usage } from './engine/api.ts';
export { createEngine } from './engine/engine.ts';
