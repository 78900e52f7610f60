import { describe, expect, it } from 'vitest';
import type { Query } from '../../src/core/query.ts';
import { MAX_DEPTH, MAX_QUERY_BYTES } from '../../src/sql/limits.ts';
import { failure, plan } from './support.ts';

const REFUSALS: Record<string, [Query, string][]> = {
  syntax_error: [
    ['', 'Expected SELECT but found the end'],
    ['DROP TABLE input', 'Expected SELECT but found DROP'],
    ['SELECT order, count(*) GROUP BY 1', 'double quotes: "order"'],
    ['SELECT a, order, count(*) GROUP BY ALL', 'double quotes: "order"'],
    ['SELECT a, from, count(*) GROUP BY ALL', 'double quotes: "from"'],
    ['SELECT sum(order)', 'double quotes: "order"'],
    ['SELECT count(*) GROUP BY a, order', 'double quotes: "order"'],
    ['SELECT `a`', 'quoted with double quotes'],
    ["SELECT max('a)", 'never closed'],
    ['SELECT count(*) /* open', 'no closing */'],
    ['SELECT sum(1a)', 'starts with a digit'],
    ['SELECT sum(0x10)', 'no number'],
    ['SELECT sum(*)', 'Only count takes *'],
    ['SELECT count(*) WHERE 1 < a < 3', 'do not chain'],
    ['SELECT sum(a IS NULL - b + c)', 'in parentheses'],
    ['SELECT count(*) GROUP BY a WHERE ok', 'found WHERE'],
    ['SELECT count(*) LIMIT -1', 'a whole number'],
    ['SELECT count(*) LIMIT 1.5', 'a whole number'],
    ['SELECT count(*) LIMIT 1 LIMIT 2', 'found LIMIT'],
    ['SELECT max(time + INTERVAL 1.5 HOUR)', "INTERVAL '1.5 hours'"],
    [{ by: 'a b' }, '%2B'],
    [{ by: 'a 1' }, '%2B'],
    [{ agg: 'sum(a b)' }, '%2B'],
    [{ agg: 'count(*) n' }, 'An alias needs AS'],
    [{ by: 'a', where: 'a b > 1' }, '%2B'],
    [{ by: 'a', where: 'ok GROUP BY b' }, 'found GROUP'],
    [{ by: 'a,,b' }, 'Expected an expression'],
    [{ by: 'a', limit: -1 }, 'a whole number'],
    [{ by: 'a', limit: Number.NaN }, 'a whole number'],
  ],
  unknown_column: [
    ['SELECT max(tme)', 'no column tme. Close names: time'],
    ['SELECT max(flight_date)', 'Close names: "Flight Date"'],
    ['SELECT count(*) WHERE s = "Zurich"', 'single quotes'],
    ['SELECT max(nothing)', 'It has a, b, c, x, s, ok, time, "order"'],
    ['SELECT max(user.contry)', 'The struct user has no field contry. Close names: country'],
    ['SELECT max(other.a) FROM input', 'no column other.a'],
    ['SELECT sum(a) AS total ORDER BY totl', 'Close names: total'],
    ['SELECT z + 1, sum(a) AS z', 'defined too late'],
    ['SELECT sum(z) AS z', 'defined too late'],
    ['SELECT max($0)', 'the input has 11'],
    ['SELECT max($12)', 'the input has 11'],
    ['SELECT DISTINCT * EXCLUDE (nothing)', 'no column nothing'],
  ],
  unknown_function: [
    ['SELECT summ(a)', 'no function summ. Close names: sum'],
    ['SELECT constructor(a), count(*) GROUP BY ALL', 'no function constructor'],
    [{ agg: 'average(a)' }, 'no function average'],
  ],
  type_mismatch: [
    ['SELECT sum(s)', 'sum takes'],
    ['SELECT count(*) WHERE time', 'must be a Boolean'],
    ['SELECT count(tags)', 'has the type map'],
    ['SELECT count(*) GROUP BY user', 'such as user.country'],
    ['SELECT max(a.b)', 'a is not a struct'],
  ],
  invalid_query: [
    ['SELECT a FROM input', 'does not aggregate'],
    ['SELECT 1 GROUP BY ALL', 'does not aggregate'],
    ['SELECT a, count(*)', 'a is neither a key nor inside an aggregate'],
    ['SELECT a GROUP BY a + 1', 'a is neither a key'],
    ['SELECT a + sum(b) GROUP BY ALL', 'a is neither a key'],
    ['SELECT list(DISTINCT a ORDER BY b)', 'only by its argument'],
    ["SELECT max(timezone('Mars/Olympus', time))", "'Mars/Olympus' is unknown"],
    ['SELECT DISTINCT a ORDER BY b', 'b is neither a key'],
    ['SELECT DISTINCT count(*) GROUP BY a ORDER BY a', 'must be selected'],
    ['SELECT count(*) WHERE sum(a) > 1', 'use HAVING'],
    ['SELECT sum(max(a))', 'in another aggregate'],
    ['SELECT count(*) GROUP BY 1', 'in a key'],
    ['SELECT count(*) GROUP BY 2', 'from 1 to 1'],
    ['SELECT count(*) ORDER BY 0', 'from 1 to 1'],
    ["SELECT count(*) ORDER BY 'a'", 'no effect'],
    ['SELECT grouping(b) GROUP BY a', 'must be a key'],
    ['SELECT abs(DISTINCT sum(a))', 'not an aggregate'],
    ['SELECT abs(sum(a)) FILTER (ok)', 'not an aggregate'],
    [{ agg: 'a' }, 'does not aggregate'],
    [{ by: 'a', agg: 'b' }, 'b is neither a key'],
    [{ by: '1' }, 'write $1'],
  ],
  unsupported_query: [
    ['SELECT count(*) FROM t JOIN u ON true', 'JOIN'],
    ['SELECT count(*) FROM t LEFT JOIN u USING (a)', 'JOIN'],
    ['SELECT count(*) FROM t, u', 'JOIN'],
    ['SELECT count(*) FROM (SELECT 1)', 'subquery'],
    ['SELECT count(*) WHERE a IN (SELECT 1)', 'subquery'],
    ['SELECT count(*) WHERE EXISTS (SELECT 1)', 'subquery'],
    ['SELECT count(*) WHERE a > (SELECT 1)', 'subquery'],
    ['WITH t AS (SELECT 1) SELECT count(*)', 'common table expression'],
    ['SELECT sum(a) OVER ()', 'window'],
    ['SELECT row_number() OVER w', 'window'],
    ['SELECT count(*) QUALIFY true', 'QUALIFY'],
    ['SELECT count(*) UNION SELECT 1', 'set operation'],
    ['SELECT count(*) FROM t USING SAMPLE 10', 'Sampling'],
    ['SELECT count(*) FROM t TABLESAMPLE (10)', 'Sampling'],
    ["SELECT count(*) FROM read_csv('f')", 'table function'],
    ['SELECT count(*) FROM t AS u (b, a)', 'Renaming'],
    ['SELECT count(*); SELECT 1', 'More than one statement'],
    ['SELECT DISTINCT ON (a) b', 'DISTINCT ON'],
    ['SELECT count(*) GROUP BY a WITH ROLLUP', 'GROUP BY ROLLUP'],
    ['SELECT count(*) LIMIT 10%', 'percentage'],
    ['SELECT sum(a ORDER BY b)', 'ORDER BY inside'],
    ['SELECT first(a IGNORE NULLS)', 'IGNORE NULLS'],
    ['SELECT percentile_cont(0.1) WITHIN GROUP (ORDER BY a DESC)', 'WITHIN GROUP'],
    ['SELECT max(s COLLATE nocase)', 'COLLATE'],
    ['SELECT max(a & 1)', 'The operator &'],
    ['SELECT max(COLUMNS(*))', 'COLUMNS'],
    ['SELECT count(DISTINCT (a, b))', 'row value'],
    ['SELECT quantile_cont(a, [0.1, 0.9])', 'once for each fraction'],
    ['SELECT max([a, b])', 'list or struct literal'],
    ['SELECT list(a)[1]', 'Indexing'],
    ["SELECT max(e'\\n')", 'prefix e'],
    ['SELECT INTERVAL 1 DAY, count(*)', 'An interval as'],
    [{ by: 'rollup(a, b)' }, 'ROLLUP'],
  ],
};

describe.each(Object.entries(REFUSALS))('%s', (code, refusals) => {
  it.each(refusals)('%j', (query, message) => {
    const error = failure(query);
    expect(error.message).toMatch(message);
    expect(error.message).toMatch(/\(at position \d+/);
    expect(error.code).toBe(code);
  });
});

it.each([
  ['SELECT a, sum(s) GROUP BY a', '(at position 11: sum(s) GROUP BY a)'],
  ['SELECT a,\n  sum(nothing)\nGROUP BY a', '(at line 2, position 7: nothing))'],
  [{ by: 'a', agg: 'count(*), sum(nothing)' }, '(at position 15 of agg=: nothing))'],
])('places the error in %j', (query, place) => expect(failure(query).message).toMatch(place));

it.each([
  [{}, 'The query is empty'],
  [{ by: 'a', offset: 1 }, 'The short form has no offset'],
  [{ by: 'a', where: ['ok', 'a > 1'] }, 'where must be text, given once'],
  [{ by: [1] }, 'by must be text'],
  [null, 'A query is SQL text'],
])('refuses the value %j', (query, message) => {
  expect(failure(query as Query)).toMatchObject({
    code: 'invalid_query',
    message: expect.stringMatching(message),
  });
});

describe('limits', () => {
  const times = (count: number, item: (index: number) => string, separator = ', ') =>
    Array.from({ length: count }, (_, index) => item(index)).join(separator);
  const nest = (count: number, before: string, after: string) =>
    `${before.repeat(count)}a${after.repeat(count)}`;
  const aliases = (count: number, next: (previous: string) => string) =>
    `a AS v0, ${times(count, (index) => `${next(`v${index}`)} AS v${index + 1}`)}`;

  it.each([
    ['a long query', `SELECT count(*) -- ${'é'.repeat(MAX_QUERY_BYTES / 2)}`],
    ['a long short form', { by: ['a', 'b'].map((name) => name.padEnd(MAX_QUERY_BYTES / 2 + 1)) }],
    ['parentheses', `SELECT max(${nest(20_000, '(', ')')})`],
    ['calls', `SELECT max(${nest(10_000, 'abs(', ')')})`],
    ['signs', `SELECT max(${nest(20_000, '- ', '')})`],
    ['a chain of sums', `SELECT max(${nest(30_000, '', '+a')})`],
    ['a chain of casts', `SELECT DISTINCT ${nest(10_000, '', '::int')}`],
    ['a chain of fields', `SELECT max(${nest(30_000, '', '.a')})`],
    ['a chain of aliases', `SELECT DISTINCT ${aliases(3000, (name) => `${name}+1`)}`],
    ['the same from its end', `SELECT DISTINCT ${aliases(3000, (name) => name)} WHERE v3000 > 0`],
    ['doubling aliases', `SELECT DISTINCT ${aliases(100, (name) => `${name}+${name}`)}`],
    ['doubling CASE subjects', `SELECT max(${nest(60, 'CASE ', ' WHEN 1 THEN 2 WHEN 3 THEN 4 END')})`],
    [
      'a repeated long string',
      `SELECT DISTINCT '${'x'.repeat(30_000)}' AS z, ${times(5000, () => 'z || s')}`,
    ],
    ['nested sets', `SELECT count(*) GROUP BY ${nest(4000, 'GROUPING SETS (', ')')}`],
    ['a cube', `SELECT count(*) GROUP BY CUBE (${times(13, (index) => `a + ${index}`)})`],
    ['a product of rollups', `SELECT count(*) GROUP BY ${times(100, () => 'ROLLUP (a)')}`],
    ['many masks', `SELECT ${times(4000, () => 'grouping(a)')} GROUP BY CUBE (${times(12, () => 'a')})`],
    ['many stars', `SELECT DISTINCT ${times(20_000, () => '*')}`],
  ])('refuses %s', (_, query) => expect(failure(query).code).toBe('limit_exceeded'));

  it('takes long flat lists', () => {
    expect(plan(`SELECT count(*) WHERE a IN (${times(10_000, String, ',')})`).filter).toHaveProperty(
      'args.length',
      10_001,
    );
    expect(plan(`SELECT count(*) WHERE ${times(5000, (i) => `a=${i}`, ' OR ')}`).filter).toHaveProperty(
      'args.length',
      5000,
    );
    expect(plan(`SELECT ${times(4000, (i) => `sum(a+${i})`)}`).aggregates).toHaveLength(4000);
    const branches = times(2000, (i) => `WHEN ${i} THEN ${i}`, ' ');
    expect(plan(`SELECT DISTINCT CASE a ${branches} END`).keys[0]).toHaveProperty('branches.length', 2000);
  });

  it('takes what is just within them', () => {
    expect(plan(`SELECT max(${nest(MAX_DEPTH - 2, 'abs(', ')')})`).aggregates).toHaveLength(1);
    expect(plan(`SELECT max(${nest(MAX_DEPTH - 2, '', '+x')})`).aggregates).toHaveLength(1);
    const keys = times(12, (index) => `a + ${index}`);
    expect(plan(`SELECT grouping(${keys}) GROUP BY CUBE (${keys})`).groupingSets).toHaveLength(4096);
  });
});
