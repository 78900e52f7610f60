import { expect, it } from 'vitest';
import { SwissaggError } from '../../src/core/errors.ts';
import type { Query } from '../../src/core/query.ts';
import { sameType } from '../../src/core/types.ts';
import { AGGREGATE_FUNCTIONS } from '../../src/sql/aggregates.ts';
import type { Expression, Plan } from '../../src/sql/plan.ts';
import { RESERVED } from '../../src/sql/syntax/keywords.ts';
import { SCALAR_FUNCTIONS } from '../../src/sql/typing/index.ts';
import { everyColumn } from '../../src/sql/walk.ts';
import { Random } from '../support/random.ts';
import { plan } from './support.ts';

const ROUNDS = Number(process.env.FUZZ_ROUNDS ?? 8000);

const SEEDS = [
  'SELECT s , count ( * ) AS n FROM input t WHERE a BETWEEN 1 AND 2 GROUP BY ALL HAVING n > 1 ORDER BY 2 DESC LIMIT 3 OFFSET 1',
  "SELECT date_trunc ( 'day' , time + INTERVAL 1 HOUR ) , sum ( DISTINCT x ) FILTER ( WHERE ok ) GROUP BY 1",
  'SELECT a , b + 1 AS z , grouping ( a , z ) , first ( s ORDER BY x ) GROUP BY GROUPING SETS ( ROLLUP ( a , z ) , ( ) )',
  "SELECT DISTINCT CASE a WHEN 1 THEN user . country ELSE s || 'x' END , x :: decimal ( 9 , 2 ) ORDER BY ALL",
  "SELECT round ( avg ( x ) , 2 ) / max ( a ) , quantile_cont ( b , 0.5 ) WHERE s NOT LIKE 'a%' OR c IN ( 1 , 2 )",
  "SELECT extract ( year FROM time ) , substring ( s FROM 2 ) , min ( time - DATE '2024-01-01' ) GROUP BY 1 , 2",
].map((sql) => sql.split(' '));

const VALUES = [
  ...'a b x s ok time tags user $1 $99 "order" NULL true 0 -1 2 0.5 1e999 9223372036854775808'.split(' '),
  ...["''", "'day'", "'2024-02-30'", "'1 month'", '"Flight Date"', 'INTERVAL 99999999999 YEAR', 'list(a)'],
];
const FUNCTIONS = [...AGGREGATE_FUNCTIONS, ...SCALAR_FUNCTIONS, 'grouping', 'constructor', '__proto__'];
const NOISE = [
  ...RESERVED,
  ...SEEDS.flat(),
  ...`( ) [ ] { } , . ; : :: * + - / // % ** || ~ < = ' " -- /* */ \\ ? $ \0 \ud800 🚀 é`.split(' '),
];

function mutate(random: Random, tokens: readonly string[]): string[] {
  const mutant = [...tokens];
  for (let edits = random.between(1, 3); edits > 0; edits--) {
    const at = random.below(mutant.length);
    if (random.chance(0.4))
      mutant.splice(at, random.below(3), ...(random.chance(0.7) ? [random.pick(NOISE)] : []));
    else if (mutant[at + 1] === '(') mutant[at] = random.pick(FUNCTIONS);
    else if (/^([a-z]{1,2}|time|\d.*|'.*)$/.test(mutant[at]!)) mutant[at] = randomValue(random);
  }
  return mutant;
}

function randomValue(random: Random): string {
  if (random.chance(0.6)) return random.pick(VALUES);
  const args = Array.from({ length: random.between(0, 3) }, () => randomValue(random));
  return random.chance(0.6)
    ? `${random.pick(FUNCTIONS)}(${args})`
    : `(${args.join(random.pick([...'+-*/<=']))})`;
}

function randomQuery(random: Random): Query {
  const tokens = mutate(random, random.pick(SEEDS));
  const piece = () => tokens.slice(random.below(tokens.length)).slice(0, random.below(7)).join(' ');
  if (random.chance(0.2))
    return { by: [piece()], agg: piece(), [random.pick(['where', 'order', 'limit'])]: piece() };
  return tokens.join(random.chance(0.95) ? ' ' : '');
}

/** Every column is in its scope and has that scope's type. */
function isSound({ columns, filter, keys, aggregates, groupingSets, having, outputs, order }: Plan): boolean {
  const forRow = (expression?: Expression) =>
    !expression || everyColumn(expression, ({ index, type }) => sameType(columns[index]!.type, type));
  const group = [...keys, ...aggregates];
  const forGroup = (expression?: Expression) =>
    !expression ||
    everyColumn(expression, ({ index, type }) =>
      index === group.length ? groupingSets !== undefined : sameType(group[index]!.type, type),
    );
  return (
    [filter, ...keys, ...aggregates.flatMap(({ args, filter }) => [...args, filter])].every(forRow) &&
    [having, ...[...outputs, ...order].map(({ expression }) => expression)].every(forGroup)
  );
}

it("gives a sound plan or a caller's error for any text", () => {
  const random = new Random(7);
  const faults: string[] = [];
  let plans = 0;
  for (let round = 0; round < ROUNDS; round++) {
    const query = randomQuery(random);
    try {
      if (!isSound(plan(query))) faults.push(`${JSON.stringify(query)}: unsound`);
      plans++;
    } catch (error) {
      if (!(error instanceof SwissaggError && error.status < 499))
        faults.push(`${JSON.stringify(query)}: ${error}`);
    }
  }
  expect(faults.slice(0, 10)).toEqual([]);
  expect(plans / ROUNDS).toBeGreaterThan(0.1);
  expect(plans / ROUNDS).toBeLessThan(0.9);
});
