import { appendFileSync } from 'node:fs';
import { expect, test } from 'vitest';
import { TUNING_CHOICES } from '../../src/core/query.ts';
import {
  askDuckDB,
  decodeResult,
  firstDifference,
  Random,
  type Rows,
  type Run,
  sharedEngine,
} from '../support/index.ts';
import { MACROS } from './random/grammar.ts';
import { type RandomQuery, randomQuery } from './random/queries.ts';
import type { Sql } from './random/sorts.ts';
import { randomSample, type Sample } from './random/tables.ts';

// docs/testing.md describes these.
const { SEED = 0, QUERIES = 125, VERDICTS } = process.env;

const QUERIES_PER_TABLE = 25;
const SEEDS = Array.from({ length: Number(QUERIES) / QUERIES_PER_TABLE }, (_, table) => Number(SEED) + table);

/** Without its optimizer DuckDB computes what the query says, and so meets the errors in it. */
const SETTINGS = 'PRAGMA disable_optimizer; SET order_by_non_integer_literal = true';

interface Route extends Run {
  readonly throughState: boolean;
}

type Failure = Error & { status?: number };
type Outcome = Rows | Failure;

interface Judgement {
  readonly verdict: string;
  readonly difference?: string;
}

function randomRoute(random: Random): Route {
  const options = Object.entries(TUNING_CHOICES).map(([name, choices]) => [name, random.pick(choices)]);
  const setup = random.pick([{}, { threads: 1, tiny: false }]);
  return { ...setup, options: Object.fromEntries(options), throughState: random.chance(0.1) };
}

async function ask({ bytes }: Sample, sql: string, route: Route): Promise<Rows> {
  const engine = await sharedEngine(route);
  if (!route.throughState) return decodeResult(await engine.aggregate(bytes, sql, route.options));
  return decodeResult(await engine.merge(await engine.partial(bytes, sql, route.options)));
}

const isFailure = (outcome: Outcome): outcome is Failure => outcome instanceof Error;

/** SQL leaves open whether an aggregate is computed when nothing needs it, so one side alone may fail on it. */
async function judge(sample: Sample, query: RandomQuery, route: Route, ours: Outcome): Promise<Judgement> {
  const oracle = ({ theirs }: Sql): Promise<Outcome> =>
    askDuckDB(sample.table, theirs, sample.zone).catch((error) => error);
  const theirs = await oracle(query);
  if (!isFailure(ours) && !isFailure(theirs)) {
    const difference = firstDifference(ours, theirs, { ordered: query.ordered, tolerance: 1e-7 });
    if (difference) return { verdict: 'differ', difference };
    return { verdict: ours.rows.length > 0 ? 'same rows' : 'no rows' };
  }
  if (bothRefuseAValue(ours, theirs)) return { verdict: 'both fail' };
  if (!isFailure(ours) && /Overflow in HUGEINT addition/.test(`${theirs}`))
    return { verdict: 'passing overflow' };
  const { everyAggregate } = query;
  const isUnneeded = isFailure(ours)
    ? bothRefuseAValue(ours, await oracle(everyAggregate))
    : bothRefuseAValue(await ask(sample, everyAggregate.ours, route).catch((error) => error), theirs);
  if (isUnneeded) return { verdict: 'unneeded aggregate fails' };
  return {
    verdict: isFailure(ours) ? 'we fail' : 'DuckDB fails',
    difference: [ours, theirs].filter(isFailure).join('\n'),
  };
}

function bothRefuseAValue(ours: Outcome, theirs: Outcome): boolean {
  return (
    isFailure(ours) &&
    ours.status === 422 &&
    /^Error: (Out of Range|Conversion|Invalid Input) Error/.test(`${theirs}`)
  );
}

test.each(SEEDS)('random queries agree with DuckDB, with seed %i', async (seed) => {
  const random = new Random(seed);
  const sample = randomSample(random);
  const trials = Array.from({ length: QUERIES_PER_TABLE }, () => {
    const [query, route] = [randomQuery(random, sample), randomRoute(random)];
    return { query, route, ours: ask(sample, query.ours, route).catch((error) => error) };
  });
  await askDuckDB(sample.table, `${MACROS}; ${SETTINGS}`);
  for (const { query, route, ours } of trials) {
    const { verdict, difference } = await judge(sample, query, route, await ours);
    const report = { seed, verdict, ...(difference && { difference, ...query, route, zone: sample.zone }) };
    if (VERDICTS) appendFileSync(VERDICTS, `${JSON.stringify(report)}\n`);
    expect.soft(difference, JSON.stringify(report, null, 2)).toBeUndefined();
  }
});
