import assert from 'node:assert/strict';
import { once } from 'node:events';
import type { Agent, IncomingMessage } from 'node:http';
import { json } from 'node:stream/consumers';
import { setTimeout as sleep } from 'node:timers/promises';
import type { Problem } from '../../src/core/errors.ts';
import { Random } from '../../test/support/random.ts';
import { type Aggregate, check, queryOf, type Series, streamOf } from '../served/series.ts';
import type { Server } from '../served/server.ts';

/** One request and the check of what comes back. It returns a name for the outcome, and throws if that is wrong. */
export type Visit = (server: Server, agent: Agent) => Promise<string>;

interface Sample extends Series {
  readonly body: Buffer;
}

const random = new Random(1);

function sample(rows: number, groups: number, first: number): Sample {
  return { rows, groups, first, body: Buffer.concat([...streamOf({ rows, groups, first })]) };
}

// No two have a value in common, so an answer from another request's memory would show.
const SMALL = [1, 10, 100, 1000].map((groups, i) => sample(1000, groups, i * 1000));
const MEDIUM = [10, 1000, 20_000].map((groups, i) => sample(200_000, groups, 1e6 + i * 200_000));
const LARGE = [sample(2e6, 2e6, 1e7), sample(4e6, 1, 2e7)];

const AGGREGATES: readonly (readonly Aggregate[])[] = [
  ['sum(v)', 'count(*)'],
  ['min(v)'],
  ['median(v)'],
  ['count(DISTINCT v)', 'sum(v)'],
];

async function refusal(response: IncomingMessage, ...expected: string[]): Promise<string> {
  const { code, detail } = (await json(response)) as Problem;
  assert.ok([...expected, 'unavailable'].includes(code), `${code}: ${detail}`);
  if (code !== 'unavailable') return 'refused';
  assert.ok(response.headers['retry-after']);
  return `503: ${detail}`;
}

function ask(samples: readonly Sample[]): Visit {
  return async (server, agent) => {
    const [series, aggregates] = [random.pick(samples), random.pick(AGGREGATES)];
    const { body } = series;
    const sql = queryOf(aggregates, random.chance(0.25) ? 'ORDER BY 2' : '');
    const response = await server.post(sql, random.chance(0.25) ? [body] : body, agent);
    if (response.statusCode !== 200) return refusal(response);
    await check(series, aggregates, response);
    return `right, ${series.rows.toLocaleString('en-US')} rows`;
  };
}

const sendBadBody: Visit = async (server, agent) => {
  const { body } = random.pick(random.chance(0.9) ? SMALL : MEDIUM);
  const cutShort = body.subarray(0, body.length - random.between(9, 4000));
  const bad = random.pick([cutShort, Buffer.concat([body, random.bytes(100)]), random.bytes(2000)]);
  const response = await server.post(queryOf(['sum(v)']), bad, agent);
  return refusal(response, 'invalid_arrow', 'not_arrow', 'limit_exceeded');
};

const sendBadQuery: Visit = async (server, agent) => {
  const [sql, code] = random.pick([
    ['SELECT k GROUP', 'syntax_error'],
    ['SELECT sum(w)', 'unknown_column'],
    ['SELECT sum((v + 1e12)::INTEGER)', 'overflow'],
  ] as const);
  return refusal(await server.post(sql, random.pick(MEDIUM).body, agent), code);
};

/** During the upload, the work or the response. */
function hangUp(samples: readonly Sample[]): Visit {
  return async (server, agent) => {
    const { body } = random.pick(samples);
    const sending = server.open(queryOf(random.pick(AGGREGATES)), agent).on('error', () => {});
    const moment = random.pick(['upload', 'work', 'response']);
    if (moment === 'upload') sending.write(body.subarray(0, random.below(body.length)));
    else sending.end(body);
    await (moment === 'response' ? once(sending, 'response') : sleep(random.below(100)));
    sending.destroy();
    return 'hung up';
  };
}

const WEIGHTS: readonly [Visit, number][] = [
  [ask(SMALL), 1700],
  [ask(MEDIUM), 80],
  [ask(LARGE), 3],
  [sendBadBody, 140],
  [sendBadQuery, 20],
  [hangUp([...SMALL, ...MEDIUM]), 55],
  [hangUp(LARGE), 2],
];

const URN = WEIGHTS.flatMap(([visit, weight]) => Array<Visit>(weight).fill(visit));

/** Run together, they touch as much of the arena as the run will. Those pages stay resident, and are no leak. */
export const WARM_UP: readonly Visit[] = LARGE.flatMap((series) => Array<Visit>(4).fill(ask([series])));

export function nextVisit(): Visit {
  return random.pick(URN);
}
