import { readFileSync } from 'node:fs';
import { fileURLToPath } from 'node:url';
import { DuckDBInstance } from '@duckdb/node-api';
import { tableFromIPC } from 'apache-arrow';
import { expect, test } from 'vitest';
import { askDuckDB, column, decodeResult, encodeTable, firstDifference, TYPES } from '../support/index.ts';
import { startService } from './service.ts';

// Real US flights, from the Bureau of Transportation Statistics by way of the vega-datasets package.
const dataset = (name: string) => new URL(`../../node_modules/vega-datasets/data/${name}`, import.meta.url);

test("flights-200k.arrow, as published, gives DuckDB's answers", async () => {
  const { post } = await startService();
  const file = readFileSync(dataset('flights-200k.arrow'));
  const flights = tableFromIPC(file);
  const read = (name: string) => column(TYPES.int16, [...flights.getChild(name)!]);
  const sql =
    'SELECT distance, count(*), avg(delay), min(delay), sum(delay), median(delay) FROM input GROUP BY 1';
  const { bytes } = await post(`/v1/aggregate?sql=${encodeURIComponent(sql)}`, file);
  const expected = await askDuckDB({ distance: read('distance'), delay: read('delay') }, sql);
  expect(firstDifference(decodeResult(bytes), expected, {})).toBeUndefined();
});

test("the first of flights-3m.parquet, converted to Arrow, give DuckDB's answers", async () => {
  const { post } = await startService();
  const duckdb = await (await DuckDBInstance.create(':memory:', { threads: '1' })).connect();
  const path = { path: fileURLToPath(dataset('flights-3m.parquet')) };
  await duckdb.run(
    'CREATE TABLE input AS SELECT origin, destination, delay FROM read_parquet($path) LIMIT 100000',
    path,
  );
  const [origin, destination, delay] = (await duckdb.runAndReadAll('FROM input')).getColumns() as [
    string[],
    string[],
    bigint[],
  ];
  const table = {
    origin: column(TYPES.string, origin, 'dictionary'),
    destination: column(TYPES.string, destination),
    delay: column(TYPES.int64, delay),
  };
  const sql =
    'SELECT origin, destination, count(*) AS n, max(delay) AS worst FROM input GROUP BY ALL ORDER BY ALL';
  const { text } = await post(
    `/v1/aggregate?format=csv&sql=${encodeURIComponent(sql)}`,
    encodeTable(table, { batchRows: 16_384 }),
  );
  expect(text.split('\n').slice(1, -1)).toEqual((await duckdb.runAndReadAll(sql)).getRows().map(String));
});
