import { readFileSync } from 'node:fs';
import { expect, test } from 'vitest';
import { SwissaggError } from '../../src/core/errors.ts';
import { encodeTable } from '../support/encode.ts';
import { sharedEngine } from '../support/engine.ts';
import { randomColumn } from '../support/generate.ts';
import { Random } from '../support/random.ts';
import { column, LAYOUTS, TYPES } from '../support/table.ts';
import { FIXTURES, fixturePath } from './fixtures.ts';
import { mutate } from './mutate.ts';
import { inChunks } from './read-back.ts';

// Case n depends on n alone: FUZZ_FIRST=n FUZZ_CASES=1 repeats it.
const FIRST = Number(process.env.FUZZ_FIRST ?? 0);
const CASES = Number(process.env.FUZZ_CASES ?? 2000);

const QUERY = 'SELECT city, open, count(*), min(price), max("count") GROUP BY ALL';
const NESTED_QUERY = 'SELECT place.city, place.runs, coded, count(*) GROUP BY ALL';
const SECRET = 'Zq9~';

function generated(layout) {
  const random = new Random(5);
  const types = { city: TYPES.string, open: TYPES.boolean, price: TYPES.binary, count: TYPES.int16 };
  const columns = Object.entries(types).map(([name, type]) => [
    name,
    randomColumn(random, type, 24, { nulls: 0.2, cardinality: 8, layout }),
  ]);
  return encodeTable(Object.fromEntries(columns), { batchRows: [11, 4], garbage: true });
}

const SEEDS = [
  ...FIXTURES.map((name) => ({
    bytes: readFileSync(fixturePath(name)),
    query: name.includes('nested') ? NESTED_QUERY : QUERY,
  })),
  ...LAYOUTS.map((layout) => ({ bytes: Buffer.from(generated(layout)), query: QUERY })),
];

/** Each new schema costs a new kernel, so most cases leave a stream's alone. */
const schemaEnd = (bytes: Buffer): number => (bytes.readInt32LE() === -1 ? 8 + bytes.readInt32LE(4) : 0);

test(`${CASES} damaged inputs are answered or refused, and leave nothing behind`, {
  timeout: 60_000 + 20 * CASES,
}, async () => {
  const engine = await sharedEngine({ tiny: false });
  const secrets = encodeTable({ city: column(TYPES.string, Array(64).fill(SECRET.repeat(1024))) });
  const outcomes = {};
  for (const { bytes, query } of SEEDS) await engine.aggregate(bytes, query);

  for (let n = FIRST; n < FIRST + CASES; n++) {
    // Another request's data, left in the pages that come next.
    if (n % 16 === 0 || n === FIRST) await engine.aggregate(secrets, 'SELECT count(city)');
    const random = new Random(n);
    const { bytes, query } = random.pick(SEEDS);
    const damaged = mutate(random, bytes, random.chance(0.1) ? 0 : schemaEnd(bytes));
    const input = random.chance(0.3) ? inChunks(damaged, random.between(100, 2000)) : damaged;
    const [outcome, response] = await engine.aggregate(input, query).then(
      (result) => ['answered', Buffer.from(result)],
      (error) => {
        if (error instanceof SwissaggError && error.status < 499) return [error.code, error.message];
        throw new Error(`Case ${n} failed`, { cause: error });
      },
    );
    if (response.includes(SECRET)) expect.fail(`Case ${n} shows another request's bytes`);
    if (engine.usage().heldBytes > 0)
      await expect.poll(() => engine.usage().heldBytes, { message: `Case ${n}`, interval: 1 }).toBe(0);
    outcomes[outcome] = (outcomes[outcome] ?? 0) + 1;
  }

  if (process.env.FUZZ_CASES) console.log(outcomes);
  else expect(Math.min(outcomes.answered, outcomes.invalid_arrow)).toBeGreaterThan(CASES / 5);
});
