import assert from 'node:assert/strict';
import { Agent, type IncomingMessage } from 'node:http';
import { text } from 'node:stream/consumers';
import { setTimeout as sleep } from 'node:timers/promises';
import { showTime } from '../report/tables.ts';
import { type Aggregate, check, queryOf, type Series, selectOf, streamOf } from '../served/series.ts';
import type { Server } from '../served/server.ts';
import { TenthQuestion } from './tenth-question.ts';

export interface Case {
  readonly name: string;
  readonly rows: number;
  /** The table and the query that DuckDB is timed on. */
  readonly peer?: readonly [select: string, sql: string];
  /** Throws if an answer is wrong. */
  run(server: Server): Promise<{ seconds: number; note?: string }>;
}

export function casesFor(rows: number): Case[] {
  const distinct = { rows: 3 * rows, groups: 3 * rows };
  const giant = { rows: 6 * rows, groups: 1 };
  return [
    alone('distinct keys', distinct, ['sum(v)', 'count(*)']),
    { ...alone('distinct keys, sorted', distinct, ['sum(v)'], 'ORDER BY 2'), peer: undefined },
    alone('median of one group', giant, ['median(v)']),
    alone('count(DISTINCT) of one group', giant, ['count(DISTINCT v)']),
    tenthQuestion(10 * rows),
    crowd(16, { rows: rows / 2, groups: rows / 2 }),
    smallBeside(10 * rows, rows / 10),
  ];
}

async function timed<T>(work: () => Promise<T>): Promise<{ seconds: number; result: T }> {
  const start = performance.now();
  const result = await work();
  return { seconds: (performance.now() - start) / 1000, result };
}

async function accepted(answering: Promise<IncomingMessage>): Promise<IncomingMessage> {
  const response = await answering;
  if (response.statusCode !== 200) assert.fail(await text(response));
  return response;
}

/** Timed from the first byte sent to the last received. */
function alone(name: string, series: Series, aggregates: Aggregate[], order?: string): Case {
  const sql = queryOf(aggregates, order);
  return {
    name,
    rows: series.rows,
    peer: [selectOf(series), sql],
    async run(server) {
      const body = [...streamOf(series)];
      const { seconds, result } = await timed(async () => (await accepted(server.post(sql, body))).toArray());
      await check(series, aggregates, Buffer.concat(result));
      return { seconds };
    },
  };
}

function tenthQuestion(rows: number): Case {
  return {
    name: 'db-benchmark q10',
    rows,
    async run(server) {
      const question = new TenthQuestion(rows);
      const answer = (): Promise<IncomingMessage> => accepted(server.post(question.sql, question.stream()));
      const { seconds } = await timed(async () => question.check(await answer()));
      return { seconds, note: 'includes making and checking the rows' };
    },
  };
}

function crowd(queries: number, series: Series): Case {
  return {
    name: `${queries} queries at once, distinct keys`,
    rows: series.rows,
    async run(server) {
      const body = [...streamOf(series)];
      const isAnswered = async (): Promise<boolean> => {
        const answering = server.post(queryOf(['sum(v)']), body);
        if ((await answering).statusCode === 503) return false;
        await check(series, ['sum(v)'], await accepted(answering));
        return true;
      };
      const { seconds, result } = await timed(() => Promise.all(Array.from({ length: queries }, isAnswered)));
      return { seconds, note: `includes checking; ${result.filter((answered) => !answered).length} got 503` };
    },
  };
}

const SMALL = { rows: 1000, groups: 100 };
/** The large query is repeated until so much time has passed. */
const SAMPLING_MILLISECONDS = 10_000;

/** One small query after another, for as long as large ones run. Each of those sends one stream many times over. */
function smallBeside(rows: number, groups: number): Case {
  return {
    name: `1,000-row queries beside ${groups.toLocaleString('en-US')} groups`,
    rows,
    async run(server) {
      const agent = new Agent({ keepAlive: true });
      const small = Buffer.concat([...streamOf(SMALL)]);
      const askSmall = async (): Promise<number> => {
        const { seconds, result } = await timed(async () =>
          (await accepted(server.post(queryOf(['sum(v)']), small, agent))).toArray(),
        );
        await check(SMALL, ['sum(v)'], Buffer.concat(result));
        return 1000 * seconds;
      };
      await askSmall();

      const part = { rows: groups, groups };
      const body = Array(rows / groups)
        .fill([...streamOf(part)])
        .flat();
      const latencies: number[] = [];
      let seconds = Infinity;
      for (const start = performance.now(); performance.now() - start < SAMPLING_MILLISECONDS; ) {
        let isRunning = true;
        const large = timed(async () =>
          (await accepted(server.post(queryOf(['min(v)']), body))).toArray(),
        ).finally(() => {
          isRunning = false;
        });
        for (; isRunning; await sleep(2)) latencies.push(await askSmall());
        await check(part, ['min(v)'], Buffer.concat((await large).result));
        seconds = Math.min(seconds, (await large).seconds);
      }
      agent.destroy();
      latencies.sort((a, b) => a - b);
      const [p50, p99] = [0.5, 0.99].map((share) =>
        showTime(latencies[Math.floor(share * latencies.length)]!),
      );
      return { seconds, note: `p50 ${p50} ms, p99 ${p99} ms, of ${latencies.length}` };
    },
  };
}
