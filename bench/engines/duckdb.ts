import { version } from '@duckdb/node-api';
import { exportArrow } from '../data/export.ts';
import { generate } from '../data/generate.ts';
import type { Contender, Setting } from './contender.ts';

/** Reads its own table in memory, and leaves the result in its own format: faster than storing it in a table. */
export async function open({ dataset, rows, threads }: Setting): Promise<Contender> {
  const connection = await generate(dataset, rows, threads);
  return {
    version: version(),
    attempts: ({ sql }) => [
      {
        answer: async () => exportArrow(connection, sql),
        async time() {
          const start = performance.now();
          const result = await connection.run(sql);
          const milliseconds = performance.now() - start;
          result.closeSync();
          return milliseconds;
        },
      },
    ],
    close: async () => connection.closeSync(),
  };
}
