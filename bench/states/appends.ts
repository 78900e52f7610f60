import { mkdtemp, rm } from 'node:fs/promises';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { createEngine } from '../../src/engine/engine.ts';
import { bytesOf } from '../../src/engine/result.ts';
import { Store } from '../../src/store/store.ts';
import { connect } from '../data/generate.ts';
import { timed } from '../engines/contender.ts';
import type { CommonOptions } from '../options.ts';
import { arrowOf, checkAnswer, events, summaryOf } from './data.ts';

const BATCH_ROWS = 1000;
/** Different batches. A run appends each of them once. */
const BATCHES = 256;

const UPSERT = `ON CONFLICT (k) DO UPDATE SET n = n + excluded.n, total = total + excluded.total,
  least = least(summary.least, excluded.least), most = greatest(most, excluded.most)`;

/**
 * Mean milliseconds for a durable append to this many groups, one at a time and in this process. The time
 * includes our compaction and DuckDB's checkpoints. DuckDB has each batch in a table already.
 */
export async function timeAppends(
  groups: number,
  { threads, runs }: CommonOptions,
): Promise<[ours: number, duckdb: number]> {
  const directory = await mkdtemp(join(tmpdir(), 'swissagg-bench-'));
  const connection = await connect(threads);
  const engine = await createEngine({ threads });
  const store = await Store.open(engine, directory, (error) => {
    throw error;
  });
  try {
    await store.create('summary', { sql: summaryOf('input') });
    const ledger = store.ledger('summary');
    await ledger.append(await arrowOf(connection, events('i', groups)));
    await connection.run(`
      ATTACH '${join(directory, 'peer.duckdb').replaceAll("'", "''")}' AS disk;
      CREATE TABLE disk.summary (k BIGINT PRIMARY KEY, n BIGINT, total BIGINT, least INTEGER, most INTEGER);
      INSERT INTO disk.summary ${summaryOf(`(${events('i', groups)})`)};
      CHECKPOINT disk`);

    const batches = [];
    for (let batch = 0; batch < BATCHES; batch++) {
      await connection.run(
        `CREATE TABLE batch${batch} AS ${events(`pick(i, 0, ${groups})`, BATCH_ROWS, batch * BATCH_ROWS)}`,
      );
      const upsert = await connection.prepare(
        `INSERT INTO disk.summary ${summaryOf(`batch${batch}`)} ${UPSERT}`,
      );
      batches.push({ upsert, input: await arrowOf(connection, `FROM batch${batch}`) });
    }
    const all = Array<typeof batches>(runs).fill(batches).flat();
    const appendAll = async (some: typeof all): Promise<void> => {
      for (const { input } of some) await ledger.append(input);
      await store.settle();
    };
    const upsertAll = async (some: typeof all): Promise<void> => {
      for (const { upsert } of some) await upsert.run();
    };

    await appendAll(batches);
    const ours = await timed(() => appendAll(all));
    await upsertAll(batches);
    const duckdb = await timed(() => upsertAll(all));
    await checkAnswer(bytesOf(await ledger.read({ emit: 'rows' })), connection, 'FROM disk.summary');
    return [ours / all.length, duckdb / all.length];
  } finally {
    connection.closeSync();
    await store.close();
    await engine.close();
    await rm(directory, { recursive: true });
  }
}
