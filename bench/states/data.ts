import type { DuckDBConnection } from '@duckdb/node-api';
import { exportArrow } from '../data/export.ts';
import { timed } from '../engines/contender.ts';
import { agree, fingerprint } from '../fingerprint.ts';

export const summaryOf = (table: string): string =>
  `SELECT k, count(*) AS n, sum(v)::BIGINT AS total, min(v) AS least, max(v) AS most FROM ${table} GROUP BY k`;

/** SQL for rows `i` from `first` on, with a sparse key made from `code`. */
export function events(code: string, rows: number, first = 0): string {
  return `SELECT sparse(${code}) AS k, pick(i, 1, 1000) AS v FROM range(${first}, ${first + rows}) t(i)`;
}

export async function arrowOf(connection: DuckDBConnection, sql: string): Promise<Uint8Array> {
  const chunks: Uint8Array[] = [];
  for await (const chunk of exportArrow(connection, sql)) chunks.push(chunk);
  return Buffer.concat(chunks);
}

export async function checkAnswer(
  ours: Uint8Array,
  connection: DuckDBConnection,
  sql: string,
): Promise<void> {
  const theirs = await fingerprint(exportArrow(connection, sql));
  if (!agree(await fingerprint(ours, theirs.exact), theirs))
    throw new Error(`Our answer is not that of ${sql}.`);
}

/** Median milliseconds, after one run to warm up. */
export async function medianTime(runs: number, work: () => Promise<unknown>): Promise<number> {
  await work();
  const times: number[] = [];
  while (times.length < runs) times.push(await timed(work));
  return times.sort((a, b) => a - b)[runs >> 1]!;
}
