export * from './compare.ts';
export * from './decode.ts';
export * from './duckdb.ts';
export * from './encode.ts';
export * from './engine.ts';
export * from './generate.ts';
export * from './random.ts';
export * from './table.ts';
