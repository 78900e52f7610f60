import { expect, test } from 'vitest';
import { column, decimal, expectSameAsDuckDB, rowsOf, TYPES } from '../support/index.ts';
import { cases, crossed, expectValues, randomTable, valuesOf } from './oracle.ts';

test('logic has three values', async () => {
  const truths = column(TYPES.boolean, [true, false, null]);
  await expectValues(
    crossed({ a: truths, b: truths, c: truths }),
    cases(`a AND b ; a OR b ; NOT a ; a AND b OR c ; a AND (b::varchar LIKE 't%') AND c ; a OR (b::varchar LIKE 't%') OR c ; a AND NULL
      a IS NULL ; a IS NOT TRUE ; a IS DISTINCT FROM b ; a IN (b, c) ; a NOT IN (b, NULL) ; a < b ; a BETWEEN b AND c
      CASE WHEN a AND b THEN 1 WHEN b OR c THEN 2 END ; if(a, b, c) ; coalesce(a, b, c) ; coalesce(a, true) ; nullif(a, b)`),
  );
});

test.each([
  ['int8', 'uint64'],
  ['int32', 'float64'],
  ['decimal64', 'decimal128'],
  ['string', 'string'],
  ['binary', 'binary'],
  ['date32', 'timestampUs'],
  ['timestampMs', 'timestampNs'],
  ['timeS', 'timeUs'],
])('%s and %s are compared and chosen between', async (a, b) => {
  const table = randomTable({ a: TYPES[a], b: TYPES[b], c: TYPES[a] }, { range: 'small', cardinality: 6 });
  const comparisons = cases(
    'a = b ; a <> c ; a < b ; a <= c ; a > b ; a >= c ; a BETWEEN b AND c ; a IS DISTINCT FROM c ; a IN (b, c) ; nullif(a, c)',
  );
  const choices = cases(
    'coalesce(a, b) = b ; greatest(a, c) ; least(a, c, NULL) ; CASE WHEN a < c THEN a WHEN a > c THEN b END >= b',
  );
  await expectValues(table, [...comparisons, ...choices]);
});

test('long lists are searched', async () => {
  const table = randomTable(
    { i: TYPES.int64, d: decimal(30, 2), f: TYPES.float64, s: TYPES.string },
    { range: 'small' },
  );
  const numbers = Array.from({ length: 200 }, (_, i) => i * 3 - 300);
  const texts = table.s!.values.slice(0, 100).map((text) => `'${text}'`);
  await expectValues(table, [
    `i IN (${numbers})`,
    `i NOT IN (${numbers}, NULL)`,
    `i * 1000000007 IN (${numbers.map((n) => n * 1000000007)}, i)`,
    `d IN (${numbers.map((n) => n / 100)})`,
    `-f IN (${numbers}, 'nan')`,
    `s IN (${texts})`,
    `s || '-a long suffix' IN (${texts.map((text) => `${text.slice(0, -1)}-a long suffix'`)})`,
  ]);
});

test('long expressions are split into routines', async () => {
  const table = randomTable({ i: TYPES.int64, s: TYPES.string }, { range: 'small' });
  const many = (count: number, item: (n: number) => string, separator = ', ') =>
    Array.from({ length: count }, (_, n) => item(n)).join(separator);
  await expectValues(table, [
    many(1200, (n) => `i = ${n * 3}`, ' OR '),
    `CASE WHEN i <> 0 AND ${many(100, (n) => `1000 // i <> ${n * 2}`, ' AND ')} THEN s END`,
    `CASE ${many(200, (n) => `WHEN i < ${n} THEN s || ${n}`, ' ')} END`,
    `i IN (${many(200, (n) => `length(s) + ${n * 5}`)})`,
    `concat(${many(300, (n) => (n % 2 ? 's' : 'i'))})`,
    `greatest(${many(100, (n) => `i % ${n + 1}`)})`,
    many(150, (n) => `i * ${n}`, ' + '),
    `concat(${many(40, () => 's')}) LIKE '${'%a'.repeat(40)}%'`,
  ]);
});

test('a row that is ruled out raises no error', async () => {
  const table = { a: column(TYPES.int64, [1, null, 0]), b: column(TYPES.int64, [5, 0, 0]) };
  expect(await rowsOf(table, 'SELECT sum(10 // b) WHERE a > 0 AND 10 // b > 1')).toEqual([[2n]]);
  expect(await valuesOf(table, 'CASE WHEN a > 0 AND 10 // b > 1 THEN 1 WHEN a > 9 THEN 1 // 0 END')).toEqual([
    1n,
    null,
    null,
  ]);
  expect(await valuesOf(table, 'coalesce(b, 1 // 0)')).toEqual([5n, 0n, 0n]);
  expect(await valuesOf(table, 'b = 0 OR 10 // b = 2')).toEqual([true, true, true]);
  expect(await valuesOf(table, '10 // nullif(b, 0)')).toEqual([2n, null, null]);
});

test('expressions work on groups as they do on rows', async () => {
  const table = randomTable({ k: TYPES.string, v: TYPES.int32 }, { cardinality: 20 });
  await expectSameAsDuckDB(
    table,
    `SELECT upper(k) || ':' || count(*), round(avg(v) / 7, 2), list(v) IS NULL, CASE WHEN max(v) > 0 THEN list(v) END
     FROM input GROUP BY k HAVING k NOT LIKE 'a%' AND sum(v) % 5 <> 0`,
  );
});

test.each([
  ['s + 1', /takes numbers/],
  ['s < i', /do not mix/],
  ["i = 'one'", /not a valid int/],
  ['i::date', /no cast from/],
  ['t + if(i > 0, INTERVAL 1 MONTH, INTERVAL 1 YEAR)', /cannot vary/],
  ['lower(i)', /takes a string/],
  ["date_trunc('fortnight', t)", /must be one of/],
  ["time_bucket(INTERVAL '1 month 1 day', t)", /cannot mix/],
  ["timezone('Mars/Olympus', t)", /unknown/],
  ["strftime(t, '%Q')", /no %Q/],
  ['regexp_matches(s, s)', /constant/],
  ["regexp_matches(s, '(')", /RE2/],
  ["regexp_full_match(s, 'a)(b')", /RE2/],
  ["regexp_replace(s, 'a', '\\1')", /no such group/],
  ["s LIKE 'a!' ESCAPE '!'", /escape/],
])('%s is refused, also without rows', async (sql, message) => {
  const table = { s: column(TYPES.string, []), i: column(TYPES.int32, []), t: column(TYPES.timestampUs, []) };
  await expect(valuesOf(table, sql)).rejects.toMatchObject({
    status: 400,
    message: expect.stringMatching(message),
  });
});

test('a choice among decimals keeps every place', async () => {
  const table = { a: column(decimal(38, 0), [null]), b: column(decimal(38, 2), [150]) };
  expect(await valuesOf(table, 'coalesce(a, b)::varchar')).toEqual(['1.50']);
});

test('FILTER raises no error on a row that a null has ruled out', async () => {
  const table = { a: column(TYPES.int32, [null, 1]), b: column(TYPES.int32, [0, 1]) };
  expect(await rowsOf(table, 'SELECT count(*) FILTER (WHERE a > 0 AND 1 // b = 1)')).toEqual([[1n]]);
});

test('cheap terms of a filter rule rows out before the others run', async () => {
  const table = { s: column(TYPES.string, ['', '7']) };
  expect(await rowsOf(table, "SELECT count(*) WHERE s::integer = 7 AND s <> ''")).toEqual([[1n]]);
});
