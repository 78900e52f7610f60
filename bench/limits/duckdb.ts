import { mkdtempSync, rmSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { DuckDBInstance } from '@duckdb/node-api';

/**
 * DuckDB's seconds for a query over its own table on disk, or undefined if it runs out of memory.
 * It only adds up the result's columns, which spares it the sending that we are timed for.
 */
export async function timeDuckDB(
  select: string,
  sql: string,
  threads: number,
  memory: string,
): Promise<number | undefined> {
  const directory = mkdtempSync(join(tmpdir(), 'swissagg-bench-'));
  const instance = await DuckDBInstance.create(join(directory, 'input.db'), { threads: String(threads) });
  const connection = await instance.connect();
  try {
    await connection.run(`CREATE TABLE input AS ${select}; CHECKPOINT; SET memory_limit = '${memory}'`);
    const start = performance.now();
    await connection.run(`SELECT sum(COLUMNS(*)) FROM (${sql})`);
    return (performance.now() - start) / 1000;
  } catch (error) {
    if (String(error).includes('Out of Memory')) return undefined;
    throw error;
  } finally {
    connection.closeSync();
    instance.closeSync();
    rmSync(directory, { recursive: true });
  }
}
