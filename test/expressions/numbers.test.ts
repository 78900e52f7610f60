import { expect, test } from 'vitest';
import { column, decimal, edgeValues, TYPES } from '../support/index.ts';
import { cases, crossed, expectValues, randomTable, valuesOf } from './oracle.ts';

const edges = (type) => column(type, [...edgeValues(type), null]);
const OPERATORS = cases('a + b ; a - b ; a * b ; a / b ; a // b ; a % b');

test.each(['int64', 'uint64'])('%s arithmetic fails rather than wraps', async (name) => {
  const table = crossed({ a: edges(TYPES[name]), b: edges(TYPES[name]) });
  // DuckDB refuses the remainder of the least integer by -1, which is 0.
  const remainder = ['a % b', 'a::hugeint % b'] as const;
  await expectValues(table, [
    ...OPERATORS.slice(0, -1),
    remainder,
    ...cases('-a ; abs(a) ; a // 7 ; a % 7 ; a * 3 ; sign(a)'),
  ]);
});

test('narrow integers are computed in 64 bits', async () => {
  const table = crossed({ a: edges(TYPES.int32), b: edges(TYPES.uint32) });
  const all = [...OPERATORS, ...cases('a * a ; b * b ; -a ; abs(a) ; b - 1')];
  await expectValues(
    table,
    all.map((sql) => [sql, sql.replace(/\b[ab]\b/g, '$&::bigint')]),
  );
});

test('a uint64 and a signed integer meet in 38 digits', async () => {
  const table = crossed({ a: edges(TYPES.uint64), b: edges(TYPES.int32) });
  const exact = cases('a + b ; a - b ; a * b ; a // b ; a % b').map(
    (sql) => [sql, `(${sql})::decimal(38,0)`] as const,
  );
  await expectValues(table, [...exact, ...cases('a / b ; a < b ; a = b')]);
});

test.each([
  [decimal(15, 2), decimal(15, 2)],
  [decimal(9, 3, 32), decimal(18, 0, 64)],
  [decimal(30, 10), decimal(5, 1)],
  [decimal(38, 0), decimal(38, 0)],
  [decimal(20, 4), TYPES.int64],
])('decimal arithmetic on %o and %o', async (a, b) => {
  const all = [...OPERATORS.filter((sql) => sql !== 'a // b'), ...cases('-a ; abs(a) ; a < b ; a = b')];
  await expectValues(crossed({ a: edges(a), b: edges(b) }), all);
  await expectValues(randomTable({ a, b }), all);
});

test('a discounted and taxed price is exact', async () => {
  const table = randomTable(
    { price: decimal(15, 2), discount: decimal(15, 2), tax: decimal(15, 2) },
    { range: 'small' },
  );
  await expectValues(table, ['price * (1 - discount) * (1 + tax)', 'price // tax']);
});

test('a decimal beyond its declared precision never wraps', async () => {
  const table = { a: column(decimal(5, 0), [2n ** 64n + 5n]), b: column(decimal(30, 0), [2n ** 126n]) };
  for (const sql of cases('a + 1 ; a * 2 ; a::bigint ; a + 0.5 ; b + b ; b * 4')) {
    await expect(valuesOf(table, sql), sql).rejects.toMatchObject({ code: 'overflow' });
  }
});

test.each(['float32', 'float64'])('%s arithmetic', async (name) => {
  const all = [
    ...OPERATORS,
    ...cases(
      '-a ; abs(a) ; a % 7 ; a * 1.5 ; a = b ; a < b ; a >= b ; sign(a) ; isnan(a) ; isinf(a) ; isfinite(a)',
    ),
  ];
  await expectValues(crossed({ a: edges(TYPES[name]), b: edges(TYPES[name]) }), all);
  await expectValues(randomTable({ a: TYPES[name], b: TYPES[name] }), all);
});

test('float32 results are rounded at each step', async () => {
  expect(await valuesOf({ a: column(TYPES.float32, [2 ** 24]) }, 'a + 1 - a')).toEqual([0]);
});

test.each([TYPES.float64, decimal(15, 3), decimal(38, 25), TYPES.int64])('rounding of %o', async (a) => {
  const all = cases(
    'round(a) ; round(a, 1) ; round(a, 30) ; round(a, -1) ; round(a, -3) ; floor(a) ; ceil(a) ; trunc(a) ; trunc(a, 1) ; trunc(a, -2)',
  );
  await expectValues(randomTable({ a }, { edges: 0.2 }), all);
  await expectValues(randomTable({ a }, { range: 'small' }), all);
});

test('a float is rounded to a computed number of places', async () => {
  const table = crossed({
    a: column(TYPES.float64, [0.49999999999999994, 2.5, -1234.5678, 1e300]),
    n: column(TYPES.int32, [-400, -2, 0, 2, 20, 400, null]),
  });
  await expectValues(table, ['round(a, n)']);
});

test.each(['moderate', 'full'] as const)('powers and logarithms over the %s range', async (range) => {
  await expectValues(
    randomTable({ a: TYPES.float64, b: TYPES.float64 }, { range, edges: 0.2 }),
    cases(`sqrt(a) ; cbrt(a) ; exp(a) ; 1 / exp(a) ; ln(a) ; log2(a) ; log10(a) ; log(a) ; pow(a, b) ; pow(a, 2) ; a ** 3 ; pow(a, 0.5)
      pow(abs(a), b / 100) ; pow(1 + b / 1e6, a * 100) ; ln(1 + b / 1e9) * 1e9 ; sin(a) ; cos(a) ; tan(a) ; asin(a) ; acos(a) ; atan(a) ; atan2(a, b) ; degrees(a) ; radians(a) ; pi() * a`),
    { tolerance: 1e-15 },
  );
});

test('logarithms and powers are exact where the answer is whole', async () => {
  const table = { n: column(TYPES.int32, [...Array(23).keys()]) };
  await expectValues(
    table,
    cases(
      'log10(pow(10, n)) ; log2(pow(2, n)) ; pow(-3, n) ; pow(n, 3) ; pow(n * n, 1.5) ; ln(1 + n * 0) ; exp(n * 0)',
    ),
    { tolerance: 0 },
  );
});
