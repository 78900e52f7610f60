import { expect, test } from 'vitest';
import { column, Random, TYPES } from '../support/index.ts';
import { cases, crossed, expectValues, randomTable, valuesOf } from './oracle.ts';

const random = new Random(1);
const draw = (pieces: string[], most: number) =>
  Array.from({ length: random.between(0, most) }, () => random.pick(pieces)).join('');
const texts = (pieces: string[], most: number, rows = 300) =>
  column(TYPES.string, [null, ...Array.from({ length: rows }, () => draw(pieces, most))]);

test.each(['plain', 'view', 'dictionary'] as const)('string functions on %s strings', async (layout) => {
  await expectValues(
    randomTable({ s: TYPES.string, t: TYPES.string }, { edges: 0.1, maxLength: 50, layout }),
    cases(`length(s) ; strlen(s) ; lower(s) ; upper(s) ; s || '-' || t ; concat(s, 1.5, NULL, t) ; substr(s, 3, 20) ; substr(s, 18) ; trim(s)
      ltrim(s, 'aé🚀') ; rtrim(s, t) ; s = 'xxx' ; s <> '' ; starts_with(s, 'a') ; ends_with(s, 'é') ; ends_with(s, '${'x'.repeat(33)}')`),
  );
});

test('positions count characters from either end', async () => {
  const counts = column(TYPES.int32, [-30, -9, -2, -1, 0, 1, 2, 9, 17, 30, null]);
  await expectValues(
    crossed({
      s: column(TYPES.string, ['', 'abc', 'é語🚀', 'ascii then é, and 🚀 after']),
      i: counts,
      n: counts,
    }),
    cases(
      `substr(s, i, n) ; substr(s, i) ; left(s, i) ; right(s, i) ; split_part(s, ' ', i) ; split_part(s, '', i)`,
    ),
  );
});

test('searches', async () => {
  await expectValues(
    { s: texts(['a', 'a', 'b', 'é'], 60), t: texts(['a', 'b', 'é'], 4) },
    cases(`contains(s, t) ; strpos(s, t) ; starts_with(s, t) ; ends_with(s, t) ; replace(s, t, '<a long replacement>') ; replace(s, 'a', t)
      split_part(s, t, 2) ; split_part(s, 'ab', -2) ; trim(s, t)`),
  );
});

test('a needle that nearly matches everywhere is found', async () => {
  const needle = `${'a'.repeat(40)}b${'a'.repeat(40)}`;
  const table = {
    s: column(TYPES.string, ['a'.repeat(900), `${'a'.repeat(900)}b${'a'.repeat(39)}b${needle}`]),
  };
  expect(await valuesOf(table, `strpos(s, '${needle}')`)).toEqual([0n, 942n]);
});

test('the case of every older letter changes as in DuckDB', async () => {
  const blocks = [
    [0x20, 0x19a],
    [0x1c4, 0x24f],
    [0x370, 0x58f],
    [0x1e00, 0x1fff],
    [0x2100, 0x2190],
    [0xfb00, 0xfb17],
    [0x10400, 0x1044f],
  ];
  const letters = blocks.flatMap(([first, last]) =>
    Array.from({ length: last! - first! + 1 }, (_, i) => `a${String.fromCodePoint(first! + i)}`),
  );
  await expectValues({ s: column(TYPES.string, letters) }, ['lower(s)', 'upper(s)']);
});

test('LIKE with constant and computed patterns', async () => {
  const pieces = ['a', 'b', 'É', '%', '%', '_', '!%', '!!'];
  const patterns = Array.from({ length: 60 }, (_, i) => draw(i % 2 ? pieces : pieces.slice(0, 5), 5));
  await expectValues(
    { s: texts(['a', 'a', 'b', 'A', 'É', 'é', '%', '\n'], 5, 600), p: texts(pieces, 4, 600) },
    [
      ...patterns.map((pattern, i) => `s ${i % 3 ? 'LIKE' : 'ILIKE'} '${pattern}' ESCAPE '!'`),
      ...cases(`s LIKE p ; s ILIKE p ; s NOT LIKE p ESCAPE '!' ; s LIKE '%'`),
    ],
  );
});

function randomPattern(depth: number): string {
  if (depth === 0) return random.pick(['a', 'b', 'é', '.', '[ab]', '[^a]', '\\w', '\\pL', ' ', '\\n']);
  const [first, second] = [randomPattern(depth - 1), randomPattern(random.below(depth))];
  const repeated = `(${first})${random.pick(['*', '+', '?', '*?', '+?', '{1,2}'])}`;
  return random.pick([
    first + second,
    `(${first}|${second})`,
    repeated + second,
    second + repeated,
    random.pick(['^', '\\b', '(?m:^)']) + first,
    `${first}$`,
  ]);
}

test('random regular expressions', async () => {
  const table = { s: texts(['a', 'a', 'b', 'B', 'é', 'É', ' ', '\n', 'cccccccccc'], 12) };
  const all = Array.from({ length: 25 }, () => `(${randomPattern(3)})`).flatMap((pattern) => [
    `regexp_matches(s, '${pattern}', '${random.pick(['', 'i', 's'])}')`,
    `regexp_full_match(s, '${pattern}')`,
    `regexp_extract(s, '${pattern}', ${random.between(0, 3)})`,
    `regexp_replace(s, '${pattern}', '<\\1>', '${random.pick(['', 'g'])}')`,
  ]);
  await expectValues(table, all);
});

test('everyday regular expressions', async () => {
  await expectValues(
    { s: texts(['http://', 'https://www.', 'example.com', '/', 'путь', '?q=12', '\n', '.'], 7, 600) },
    cases(String.raw`regexp_replace(s, '^https?://(?:www\.)?([^/]+)/.*$', '\1') ; regexp_extract(s, 'q=(\d+)', 1) ; regexp_extract(s, '\.(.*)', 1)
      regexp_replace(s, '[^a-z]+', '\\\0', 'g') ; regexp_replace(s, '', '-', 'g') ; regexp_replace(s, 't*', '-', 'g') ; regexp_matches(s, '?q', 'l')
      regexp_matches(s, 'ПУТЬ', 'i') ; regexp_full_match(s, '\Q.')`),
  );
});

test('the library takes over from an automaton that is too large, or a trail that is too long', async () => {
  const long = column(TYPES.string, ['ab'.repeat(5000), `é${'ba'.repeat(5000)}c`]);
  await expectValues({ s: long }, [`regexp_replace(s, '(a|b)+', '<\\1>', 'g')`]);
  await expectValues(
    { s: texts(['a', 'b', 'é'], 40) },
    cases(`regexp_matches(s, 'a.{15}b$') ; regexp_replace(s, '(^.|a).{15}(b)', '\\2\\1', 'g')`),
  );
});

test('a search that would take quadratic time is refused, and a long plain one is not', async () => {
  const table = {
    s: column(TYPES.string, ['a'.repeat(20_000)]),
    p: column(TYPES.string, [`%${'a'.repeat(5000)}b`]),
  };
  for (const sql of ['s LIKE p', "regexp_replace(s, 'a.*b|a', '', 'g')"]) {
    await expect(valuesOf(table, sql), sql).rejects.toMatchObject({ code: 'limit_exceeded' });
  }
  expect(await valuesOf(table, "s LIKE '%' || right(p, 1000)")).toEqual([false]);
  expect(await valuesOf(table, "regexp_replace(s, 'a', '', 'g')")).toEqual(['']);
});
