import { availableParallelism } from 'node:os';
import { type DuckDBConnection, DuckDBInstance } from '@duckdb/node-api';
import type { Dataset } from '../workloads/workload.ts';

const WORDS = `['blue', 'garden', 'cheap', 'flights', 'weather', 'recipe', 'news', 'film', 'school', 'map', 'used',
  'bicycle', 'how to', 'train', 'photo', 'music', 'repair', 'hotel', 'game', 'dictionary', 'shop', 'tea', 'job']`;

/** Every value is a hash of its row `i` and a `stream` number, so the data is the same on any thread count. */
const MACROS = `
  CREATE MACRO bits(i, stream) AS hash(hash(i::BIGINT * 64 + stream));
  CREATE MACRO pick(i, stream, n) AS (bits(i, stream) % n::UBIGINT)::INTEGER;
  CREATE MACRO unit(i, stream) AS (bits(i, stream) >> 11) / pow(2, 53);
  CREATE MACRO zipf(i, stream, n) AS floor(pow(n, unit(i, stream)))::INTEGER;
  CREATE MACRO sparse(code) AS (bits(code, 63) >> 1)::BIGINT;
  CREATE MACRO word(code, stream) AS ${WORDS}[1 + pick(code, stream, 23)];
  CREATE MACRO phrase(code) AS word(code, 60) || ' ' || word(code, 61) || ' ' || code;
  CREATE MACRO url(code) AS 'https://www.site' || zipf(code, 59, 5000) || '.example/' || word(code, 58) || '/'
    || repeat('section/', pick(code, 57, 5)) || 'page?id=' || sparse(code);`;

/** An empty DuckDB database in memory, with the macros that make data. */
export async function connect(threads: number): Promise<DuckDBConnection> {
  const instance = await DuckDBInstance.create(':memory:', { threads: String(threads) });
  const connection = await instance.connect();
  instance.closeSync();
  await connection.run(`SET TimeZone = 'UTC'; ${MACROS}`);
  return connection;
}

/** A DuckDB database in memory that holds the dataset as `input`. Closing the connection frees it. */
export async function generate(
  dataset: Dataset,
  rows: number,
  threads = availableParallelism(),
): Promise<DuckDBConnection> {
  const connection = await connect(threads);
  await connection.run(`CREATE TABLE input AS ${dataset.select(sizeOf(dataset, rows))}`);
  for (const column of dataset.dictionaries ?? []) {
    await connection.run(`
      CREATE TYPE ${column}_values AS ENUM (SELECT DISTINCT ${column} FROM input ORDER BY ALL);
      ALTER TABLE input ALTER ${column} TYPE ${column}_values`);
  }
  return connection;
}

export function sizeOf({ scale = 1 }: Dataset, rows: number): number {
  return Math.ceil(rows * scale);
}

/** All that decides a dataset's values. */
export function recipeOf(dataset: Dataset, rows: number): string {
  return [MACROS, dataset.select(sizeOf(dataset, rows)), dataset.dictionaries ?? dataset.views].join('\n');
}
