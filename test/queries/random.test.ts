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

type Outcome = Rows | (Error & { status?: number });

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

function judge(
  ours: Outcome,
  theirs: Outcome,
  { ordered }: RandomQuery,
): { verdict: string; difference?: string } {
  if (theirs instanceof Error) {
    const isBadValue = /^(Out of Range|Conversion|Invalid Input) Error/.test(theirs.message);
    if (ours instanceof Error && ours.status === 422 && isBadValue) return { verdict: 'both fail' };
    if (!(ours instanceof Error) && /Overflow in HUGEINT addition/.test(theirs.message))
      return { verdict: 'passing overflow' };
    return {
      verdict: 'DuckDB fails',
      difference: `${theirs.message}\n${ours instanceof Error ? ours.message : ''}`,
    };
  }
  if (ours instanceof Error) return { verdict: 'we fail', difference: ours.message };
  const difference = firstDifference(ours, theirs, { ordered, tolerance: 1e-7 });
  if (difference) return { verdict: 'differ', difference };
  return { verdict: ours.rows.length > 0 ? 'same rows' : 'no rows' };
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
    const outcome = await ours;
    const sql = outcome instanceof Error ? `${query.everyAggregate}; ${query.theirs}` : query.theirs;
    const theirs = await askDuckDB(sample.table, sql, sample.zone).catch((error) => error);
    const { verdict, difference } = judge(outcome, theirs, query);
    const report = { seed, verdict, ...(difference && { difference, ...query, route, zone: sample.zone }) };
    if (VERDICTS) appendFileSync(VERDICTS, `${JSON.stringify(report)}\n`);
    expect.soft(difference, JSON.stringify(report, null, 2)).toBeUndefined();
  }
});
