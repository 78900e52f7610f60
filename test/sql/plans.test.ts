import { describe, expect, it } from 'vitest';
import { INT64, STRING, typeName } from '../../src/core/types.ts';
import { parseSqlType } from '../../src/sql/index.ts';
import { failure, outline, plan } from './support.ts';

const integers = (...names: string[]) => names.map((name) => ({ name, type: INT64 }));

describe('clauses', () => {
  it.each([
    [
      'SELECT s, sum(a) FROM input WHERE ok GROUP BY s HAVING count(*) > 1 ORDER BY 2 DESC LIMIT 5 OFFSET 2',
      {
        columns: ['s', 'a', 'ok'],
        filter: 'ok',
        keys: ['s'],
        aggregates: ['sum(a)', 'count()'],
        having: '>(count(), 1)',
        outputs: ['[s]', 'sum(a)'],
        order: ['sum(a) desc'],
        limit: 5,
        offset: 2,
      },
    ],
    ['SELECT count(*)', { columns: [], keys: [], aggregates: ['count()'] }],
    ['SELECT count(*) GROUP BY a, a, (a)', { keys: ['a'], outputs: ['count()'] }],
    ['SELECT 1, a % 2, s, sum(b) + 1 GROUP BY ALL', { keys: ['%(a, 2)', 's'] }],
    ['SELECT (A+b) * 2, count(*) GROUP BY a + B', { outputs: ['*([+(a, b)], 2)', 'count()'] }],
    ['SELECT sum(a), SUM(a) / 2, mean(a), avg(a) ORDER BY sum(a)', { aggregates: ['sum(a)', 'avg(a)'] }],
    [
      'SELECT sum(a), sum(DISTINCT a), sum(a) FILTER (WHERE ok), sum(ALL a) FILTER (ok)',
      { aggregates: ['sum(a)', 'sum(distinct a)', 'sum(a) if ok'] },
    ],
    ['SELECT max(a, 2), max(a, 3), max(a)', { aggregates: ['max(a, 2)', 'max(a, 3)', 'max(a)'] }],
    ["SELECT count(s = 'null'), count(s = NULL)", { aggregates: { length: 2 } }],
    ['SELECT DISTINCT a, b + 1', { keys: ['a', '+(b, 1)'], aggregates: [], distinct: undefined }],
    ['SELECT DISTINCT count(*) GROUP BY a ORDER BY 1', { keys: ['a'], distinct: true }],
    ['SELECT DISTINCT * EXCLUDE (user, TAGS, "Flight Date")', { keys: { length: 8 } }],
    ['SELECT user.home.*, count(*) GROUP BY ALL', { keys: ['user.home.zip'], names: ['zip', 'count(*)'] }],
    [
      'SELECT a GROUP BY a ORDER BY min(b) NULLS FIRST, -a DESC',
      { order: ['min(b) nulls first', 'negate([a]) desc'] },
    ],
    ['SELECT a, max(b) GROUP BY a ORDER BY ALL DESC', { order: ['[a] desc', 'max(b) desc'] }],
    ['SELECT count(*) LIMIT ALL OFFSET 3', { limit: undefined, offset: 3 }],
    ['SELECT count(*) OFFSET 3 ROWS FETCH FIRST 1_000 ROWS ONLY', { limit: 1000, offset: 3 }],
    ['SELECT count(1), count(*), count(DISTINCT 1)', { aggregates: ['count()', 'count(distinct 1)'] }],
    ['SELECT DISTINCT a, count(*) GROUP BY a', { distinct: undefined }],
    ['SELECT DISTINCT a GROUP BY ROLLUP (a)', { distinct: true }],
    ['SELECT substr(s, NULL), count(*) GROUP BY ALL', { keys: ['null'], columns: ['s'] }],
    ['SELECT a, substr(s, NULL) GROUP BY ALL', { keys: ['a'], outputs: ['[a]', 'null'] }],
    ['SELECT count(*) LIMIT 0', { limit: 0 }],
  ])('%s', (sql, expected) => expect(outline(sql)).toMatchObject(expected));

  it('gives plain data that survives the trip to a thread', () => {
    const planned = plan("SELECT time + INTERVAL 1 DAY, sum(a) FILTER (s = 'x') GROUP BY ROLLUP (1)");
    expect(structuredClone(planned)).toEqual(planned);
  });
});

describe('keys that other keys determine', () => {
  it.each([
    ["a, a - 1, 'constant'", ['a']],
    ['a, a + b', ['a', '+(a, b)']],
    ['x, 1 / x', ['x', '/(1, x)']],
    ["'only'", ['only']],
    ['ROLLUP (a, a - 1)', ['a', '-(a, 1)']],
  ])('%s', (keys, expected) => {
    expect(outline(`SELECT count(*) GROUP BY ${keys}`).keys).toEqual(expected);
  });

  it('are computed for each group', () => {
    expect(outline('SELECT a, a - 1, grouping(a - 1) GROUP BY 1, 2').outputs).toEqual([
      '[a]',
      '-([a], 1)',
      '0',
    ]);
  });
});

describe('grouping sets', () => {
  it.each([
    ['ROLLUP (a, b)', [[0, 1], [0], []]],
    ['CUBE (a, b)', [[0, 1], [0], [1], []]],
    ['a, ROLLUP ((b, c))', [[0, 1, 2], [0]]],
    ['GROUPING SETS ((a), a, (), ROLLUP (b))', [[0], [0], [], [1], []]],
    ['GROUPING SETS ((a, b))', undefined],
    ['(a, b), (a + c) * 2', undefined],
    ['()', undefined],
  ])('%s', (groupBy, sets) => expect(plan(`SELECT count(*) GROUP BY ${groupBy}`).groupingSets).toEqual(sets));

  it('reads grouping() from the column after the aggregates', () => {
    const { outputs } = outline('SELECT grouping(a, b), grouping_id(b), sum(c) GROUP BY ROLLUP (a, b)');
    expect(outputs).toEqual(['in(set, 0) ? 0 : in(set, 1) ? 1 : 3', 'in(set, 0) ? 0 : 1', 'sum(c)']);
  });

  it('takes a constant for a key only as a whole item', () => {
    expect(outline('SELECT 1, count(*) + 1 GROUP BY ROLLUP (1)').outputs).toEqual(['[1]', '+(count(), 1)']);
  });
});

describe('names', () => {
  it('names results as the schema, the alias or the query spells them', () => {
    const sql =
      'SELECT A, (b), $3, user.COUNTRY, AVG( x ), (a + 1) * 2, max(x) Top, min(x) AS order, n: count(*) GROUP BY ALL';
    expect(outline(sql).names).toEqual([
      'a',
      'b',
      'c',
      'country',
      'AVG( x )',
      '(a + 1) * 2',
      'Top',
      'order',
      'n',
    ]);
  });

  it('gives each column its path', () => {
    expect(plan(`SELECT DISTINCT t.user.home.zip, user['country'], t.order FROM flights t`).columns).toEqual([
      { name: 'user.home.zip', path: [9, 1, 0], type: INT64 },
      { name: 'user.country', path: [9, 0], type: STRING },
      { name: 'order', path: [7], type: INT64 },
    ]);
  });

  it.each(
    'user time date timestamp year day count interval filter rollup first nulls left at größe 名前'.split(
      ' ',
    ),
  )('reads a column named %s', (name) => {
    const sql = `SELECT ${name}, max(${name}) GROUP BY ${name} ORDER BY ${name} DESC`;
    expect(outline(sql, integers(name))).toMatchObject({ keys: [name], aggregates: [`max(${name})`] });
  });

  it('prefers the exact name, and refuses to guess', () => {
    const fields = integers('id', 'ID', 'twin', 'twin');
    expect(plan('SELECT DISTINCT ID, id, $4', fields).columns.map(({ path }) => path)).toEqual([
      [1],
      [0],
      [3],
    ]);
    expect(failure('SELECT DISTINCT Id', fields).message).toMatch('write id or ID exactly');
    expect(failure('SELECT DISTINCT twin', fields).message).toMatch('write $3 or $4');
  });

  it.each([
    [
      'SELECT a + 1 AS z, sum(z) WHERE z > 2 GROUP BY z',
      { filter: '>(+(a, 1), 2)', aggregates: ['sum(+(a, 1))'] },
    ],
    ['SELECT sum(a) AS t, t * 2 AS u, u + 1', { outputs: ['sum(a)', '*(sum(a), 2)', '+(*(sum(a), 2), 1)'] }],
    ['SELECT sum(a) AS t, t * 2, s GROUP BY ALL', { keys: ['s'] }],
    ['SELECT a % 2 AS a, count(*) GROUP BY a', { keys: ['a'] }],
    ['SELECT -a AS a GROUP BY a HAVING a > 1 ORDER BY a', { having: '>([a], 1)', order: ['negate([a])'] }],
    [
      'SELECT sum(b) AS b GROUP BY a HAVING b > 1 AND sum(b) < 9',
      { having: 'and(>(sum(b), 1), <(sum(b), 9))' },
    ],
    [
      'SELECT count(s) AS s GROUP BY a + 1 HAVING s + 1 > 2',
      { columns: ['a', 's'], having: '>(+(count(s), 1), 2)' },
    ],
    ['SELECT count(*) AS tags GROUP BY a + 1 HAVING tags > 2', { having: '>(count(), 2)' }],
    ['SELECT count(*) AS b GROUP BY a HAVING b > 2', { columns: ['a'] }],
    ['SELECT count(*) AS "A", a GROUP BY a ORDER BY a, A', { order: ['[a]', 'count()'] }],
  ])('%s', (sql, expected) => expect(outline(sql)).toMatchObject(expected));
});

describe('spellings of one query', () => {
  it.each([
    'select a, count(*) group by all',
    'FROM flights SELECT a, count() GROUP BY 1;',
    "SELECT ALL a, count(*), FROM 'flights.arrow' GROUP BY a, ;;",
    'SELECT f.a, count(*) FROM db.flights AS f GROUP BY F.A',
    '-- daily\nSELECT /* the /* nested */ key */ "a", count(*)\r\nGROUP\tBY input.a -- end',
  ])('%s', (sql) => expect(outline(sql)).toMatchObject({ keys: ['a'], outputs: ['[a]', 'count()'] }));

  it.each([
    ['a::double', 'CAST(a AS DOUBLE PRECISION)'],
    ["DATE '2024-01-31'", "'2024-01-31'::date"],
    ["TIMESTAMP WITH TIME ZONE '2024-01-31 10:00:00+02'", "'2024-01-31 08:00:00Z'::timestamptz"],
    ['time + INTERVAL 15 MINUTE', "time + INTERVAL '15 minutes'"],
    ["time + INTERVAL '15' MINUTES", 'time + INTERVAL (15) MINUTE'],
    ['time + INTERVAL 1.5 SECOND', "time + INTERVAL '1500 milliseconds'"],
    ['time + INTERVAL (2 * 3) DAY', 'time + (2 * 3) * INTERVAL 1 DAY'],
    ["time AT TIME ZONE 'UTC'", "timezone('UTC', time)"],
    ['EXTRACT(year FROM time)', "date_part('year', time)"],
    ['SUBSTRING(s FROM 2 FOR 3)', 'substr(s, 2, 3)'],
    ['SUBSTRING(s FOR 3)', 'substr(s, 1, 3)'],
    ["POSITION('x' IN s)", "strpos(s, 'x')"],
    ["TRIM(LEADING 'x' FROM s)", "ltrim(s, 'x')"],
    ['TRIM(FROM s)', 'trim(s)'],
    ['s.lower().substr(2)', 'substr(lower(s), 2)'],
    ["s ~ 'x'", "regexp_matches(s, 'x')"],
    ["s SIMILAR TO 'x'", "regexp_full_match(s, 'x')"],
    ['CASE a WHEN 1 THEN b END', 'CASE WHEN a = 1 THEN b ELSE NULL END'],
    ['a NOT IN [1, 2]', 'NOT a IN (1, 2,)'],
    ['a NOTNULL', 'a IS NOT NULL'],
    ['a != 1 AND b == 2', 'a <> 1 AND b = 2'],
    ['a ^ 2', 'pow(a, 2)'],
    ['a+-1', 'a + - - - 1'],
  ])('%s is %s', (one, other) => {
    expect(plan(`SELECT DISTINCT ${one} AS k`)).toEqual(plan(`SELECT DISTINCT ${other} AS k`));
  });

  it('reads WITHIN GROUP', () => {
    const sql = 'SELECT percentile_cont(0.9) WITHIN GROUP (ORDER BY x), mode() WITHIN GROUP (ORDER BY s)';
    expect(outline(sql).aggregates).toEqual(['quantile_cont(x, 0.9)', 'mode(s)']);
  });

  it('keeps quotes and comment marks inside strings and names as text', () => {
    const sql = `SELECT DISTINCT 'it''s -- /* "' || s AS "say ""hi"" --"`;
    expect(outline(sql)).toMatchObject({ keys: [`||(it's -- /* ", s)`], names: ['say "hi" --'] });
  });
});

describe('the short form', () => {
  it('becomes the same plan as SQL', () => {
    const short = {
      by: ['s', 'a % 2 AS odd'],
      agg: 'avg(x), max(b, 2)',
      where: 'ok',
      having: 'count(*) > 1',
    };
    expect(plan({ ...short, order: ['odd DESC', 'avg(x), 1'], limit: '3' })).toEqual(
      plan(`SELECT s, a % 2 AS odd, avg(x), max(b, 2) WHERE ok GROUP BY 1, 2
            HAVING count(*) > 1 ORDER BY odd DESC, avg(x), 1 LIMIT 3`),
    );
  });

  it.each([
    [{ agg: 'count(*)', by: 'a' }, { names: ['a', 'count(*)'] }],
    [{ by: 'a' }, { keys: ['a'], aggregates: [] }],
    [
      { agg: 'sum(a),', by: '', where: undefined, limit: 0 },
      { keys: [], limit: 0 },
    ],
    [
      { by: 'order, Flight Date,$1', order: 'Flight Date' },
      { keys: ['order', 'Flight Date', 'a'], order: ['[Flight Date]'] },
    ],
    [{ by: 'a % 2 AS a' }, { keys: ['%(a, 2)'] }],
    [{ by: 'a,b', order: 'all desc' }, { order: ['[a] desc', '[b] desc'] }],
  ])('%j', (query, expected) => expect(outline(query)).toMatchObject(expected));

  it('aggregates an earlier result', () => {
    const query = { by: 'a', agg: 'count(*)', order: 'count(*)' };
    expect(outline(query, integers('a', 'count(*)'))).toMatchObject({ columns: ['a'], order: ['count()'] });
  });

  it('needs no quotes around any name', () => {
    const names = ["it's", 'a+b', '2024', 'say "', ' padded ', 'count(*)', '--', 'all'];
    const fields = integers('a', 'b', 'city, state', ...names);
    expect(outline({ by: ['a', ...names].join(',') }, fields).keys).toEqual(['a', ...names]);
    expect(outline({ by: ['city, state', 'a,b'] }, fields).keys).toEqual(['city, state', 'a', 'b']);
    expect(outline({ by: 'a,all', where: 'a+b', order: 'all' }, fields)).toMatchObject({
      filter: 'a+b',
      order: ['[all]'],
    });
  });
});

describe('parseSqlType', () => {
  it.each([
    ['BIGINT', 'int64'],
    [' double  precision ', 'float64'],
    ['decimal(30, 2)', 'decimal128(30,2)'],
    ['character varying(20)', 'string'],
    ['timestamp(3) without time zone', 'timestamp(ms)'],
  ])('%s', (text, name) => expect(typeName(parseSqlType(text))).toBe(name));

  it.each([
    ['', 'Expected a type'],
    ['int not null', 'Expected the end of the type'],
    ['int[]', 'A list type is not supported'],
    ['money', 'no type named money'],
  ])('refuses %j', (text, message) => expect(() => parseSqlType(text)).toThrow(message));
});
