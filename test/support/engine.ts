import { afterAll, expect } from 'vitest';
import type { Query, QueryOptions } from '../../src/core/query.ts';
import type { Engine, Statistics } from '../../src/engine/api.ts';
import { createEngine } from '../../src/index.ts';
import { type Comparison, firstDifference, sortRows } from './compare.ts';
import { decodeResult, type Rows } from './decode.ts';
import { askDuckDB } from './duckdb.ts';
import { type Encoding, encodeTable } from './encode.ts';
import type { Row, Table } from './table.ts';

export interface Setup {
  readonly threads?: number;
  /** Tiny morsels and tables, so that a few thousand rows reach every strategy and thread. */
  readonly tiny?: boolean;
}

export interface Run extends Setup, Encoding {
  readonly options?: QueryOptions;
}

export interface Check extends Run, Comparison {
  /** The query for DuckDB, where it must differ from ours. */
  readonly duckdbSql?: string;
  /** DuckDB's session time zone. */
  readonly zone?: string;
}

const engines = new Map<string, Promise<Engine>>();

afterAll(async () => {
  await Promise.all([...engines.values()].map(async (engine) => (await engine).close()));
});

/** The test file's engine for this setup. It checks every access, and keeps its data above 2 GiB. */
export function sharedEngine({ threads = 2, tiny = true }: Setup = {}): Promise<Engine> {
  const key = `${threads} ${tiny}`;
  if (!engines.has(key)) {
    engines.set(key, createEngine({ threads, testing: { checked: true, floor: 2 ** 31, tiny } }));
  }
  return engines.get(key)!;
}

/** Our result, with its fields, in the order that it came. */
export async function resultOf(input: Table | Uint8Array, query: Query, run: Run = {}): Promise<Rows> {
  const engine = await sharedEngine(run);
  return decodeResult(await engine.aggregate(bytesOf(input, run), query, run.options));
}

/** Our rows, sorted with nulls last unless `ordered`. */
export async function rowsOf(
  input: Table | Uint8Array,
  query: Query,
  run: Run & Pick<Comparison, 'ordered'> = {},
): Promise<readonly Row[]> {
  const { rows } = await resultOf(input, query, run);
  return run.ordered ? rows : sortRows(rows);
}

export async function statisticsOf(
  input: Table | Uint8Array,
  query: Query,
  run: Run = {},
): Promise<Statistics> {
  const engine = await sharedEngine(run);
  const result = await engine.run(bytesOf(input, run), query, run.options);
  result.release();
  return result.statistics;
}

/** Expects DuckDB's rows from SQL that reads `FROM input`, and returns ours. */
export async function expectSameAsDuckDB(table: Table, sql: string, check: Check = {}): Promise<Rows> {
  const expected = await askDuckDB(table, check.duckdbSql ?? sql, check.zone);
  const actual = await resultOf(table, sql, check);
  const difference = firstDifference(actual, expected, check);
  if (difference) expect.fail(`${sql}\n${JSON.stringify(check)}\n${difference}`);
  return actual;
}

function bytesOf(input: Table | Uint8Array, encoding: Encoding): Uint8Array {
  return input instanceof Uint8Array ? input : encodeTable(input, encoding);
}
