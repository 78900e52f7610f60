import { createEngine } from 'swissagg';
import { connect } from '../data/generate.ts';
import type { CommonOptions } from '../options.ts';
import { arrowOf, checkAnswer, events, medianTime, summaryOf } from './data.ts';

/** From a state to the final rows, and from ten rows for each group to the same. */
export async function timeRestore(
  groups: number,
  { threads, runs }: CommonOptions,
): Promise<[restore: number, rebuild: number]> {
  const connection = await connect(threads);
  const engine = await createEngine({ threads });
  const [rows, sql] = [events(`pick(i, 0, ${groups})`, 10 * groups), summaryOf('input')];
  const input = await arrowOf(connection, rows);
  const state = await engine.partial(input, sql);
  await checkAnswer(await engine.merge(state), connection, summaryOf(`(${rows})`));
  connection.closeSync();
  const restore = await medianTime(runs, () => engine.merge(state));
  const rebuild = await medianTime(runs, () => engine.aggregate(input, sql));
  await engine.close();
  return [restore, rebuild];
}

/** Half of the keys are found. DuckDB has both sides in tables, and need not keep the order of the keys. */
export async function timeLookup(
  groups: number,
  keys: number,
  { threads, runs }: CommonOptions,
): Promise<[ours: number, duckdb: number]> {
  const connection = await connect(threads);
  await connection.run(`
    CREATE TABLE summary AS ${summaryOf(`(${events('i', groups)})`)};
    CREATE TABLE keys AS SELECT k FROM (${events(`pick(i, 0, ${2 * groups})`, keys)})`);
  const join =
    'SELECT keys.k, n, total, least, most, n IS NOT NULL AS found FROM keys LEFT JOIN summary USING (k)';
  const engine = await createEngine({ threads });
  const live = engine.open(summaryOf('input'));
  await live.append(await arrowOf(connection, events('i', groups)));
  const input = await arrowOf(connection, 'FROM keys');
  await checkAnswer(await live.lookup(input), connection, join);
  const ours = await medianTime(runs, () => live.lookup(input));
  await live.close();
  await engine.close();
  const duckdb = await medianTime(runs, async () => (await connection.run(join)).closeSync());
  connection.closeSync();
  return [ours, duckdb];
}
