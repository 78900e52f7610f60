import { test } from 'vitest';
import { column, expectSameAsDuckDB, Random, TYPES } from '../support/index.ts';

const KEYS =
  `a || b ; a || '!' ; concat(a, b, a) ; coalesce(a, b) ; coalesce(a, 'none of these at all') ; greatest(a, b)
  least(a, b || b) ; nullif(a, b) ; substr(a, 2) ; substr(a, 2, 2) ; substr(a, -1, 3) ; substr(a, 5, -4) ; substr(a, 1, 0)
  substr(upper(a), 1, 4) ; substr(upper(a), 1, 12) ; left(a, 2) ; left(a, -1) ; right(a, 4) ; right(a, -1) ; trim(a, '😀')
  ltrim(a || b) ; rtrim(b) ; split_part(a, 'x', 1) ; regexp_extract(a, '[^x]+') ; left(a, length(b))`.split(
    / ; |\n +/,
  );

// Such keys are packed into as many bytes as their longest value can have, and here that grows row by row.
test.each(KEYS)('%s keeps every byte as a key', async (key) => {
  const random = new Random(7);
  const strings = () =>
    column(
      TYPES.string,
      Array.from({ length: 700 }, (_, row) => {
        const characters = Array.from({ length: random.between(0, Math.floor(row / 50) + 1) }, () =>
          random.chance(0.8) ? '😀' : random.pick(['😁', 'x', 'ɐ', ' ']),
        );
        return random.chance(0.1) ? null : characters.join('');
      }),
    );
  await expectSameAsDuckDB(
    { a: strings(), b: strings() },
    `SELECT ${key} AS k, count(*) AS n FROM input GROUP BY 1`,
  );
});
