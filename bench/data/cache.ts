import { createHash } from 'node:crypto';
import { existsSync, mkdirSync, readdirSync, renameSync, rmSync, statSync } from 'node:fs';
import { writeFile } from 'node:fs/promises';
import { join } from 'node:path';
import { version } from '@duckdb/node-api';
import type { Dataset } from '../workloads/workload.ts';
import { exportArrow } from './export.ts';
import { generate, recipeOf, sizeOf } from './generate.ts';

const DIRECTORY = process.env.BENCH_DATA ?? 'build/data';
const LIMIT_BYTES = Number(process.env.BENCH_DATA_GB ?? 4) * 1e9;

/** Lends the dataset as a file that holds an Arrow IPC stream. It is kept for next time if the cache has room. */
export async function withFile<T>(
  dataset: Dataset,
  rows: number,
  use: (file: string) => Promise<T>,
): Promise<T> {
  const digest = createHash('sha256').update(version()).update(recipeOf(dataset, rows)).digest('hex');
  // Polars takes a string for a path only if it ends in .ipc.
  const file = join(DIRECTORY, `${dataset.name}-${sizeOf(dataset, rows)}-${digest.slice(0, 8)}.ipc`);
  if (existsSync(file)) return use(file);

  mkdirSync(DIRECTORY, { recursive: true });
  const connection = await generate(dataset, rows);
  await writeFile(`${file}.part`, exportArrow(connection, 'FROM input', dataset.views));
  connection.closeSync();
  renameSync(`${file}.part`, file);
  try {
    return await use(file);
  } finally {
    const held = readdirSync(DIRECTORY).reduce((sum, name) => sum + statSync(join(DIRECTORY, name)).size, 0);
    if (held > LIMIT_BYTES) rmSync(file);
  }
}
