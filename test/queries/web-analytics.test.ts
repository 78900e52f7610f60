import { expect, test } from 'vitest';
import type { DataType } from '../../src/core/types.ts';
import {
  askDuckDB,
  column,
  expectSameAsDuckDB,
  Random,
  resultOf,
  TYPES,
  type Value,
} from '../support/index.ts';

// The shapes of ClickBench's 29 GROUP BY queries, over a generated web log.

const random = new Random(1);
const JULY = Date.UTC(2013, 6, 1) / 1000;

const skewed = (values: number) => Math.floor(random.fraction() ** 4 * values);
const sparse = (values: number) => BigInt.asIntN(64, BigInt(skewed(values)) * 0x9e3779b97f4a7c15n);
const often = (usual: Value, other: Value) => (random.chance(0.6) ? usual : other);
const address = () =>
  `${random.pick(['http://', 'https://www.', ''])}${random.pick(['shop', 'maps.search', 'поиск'])}.${skewed(9)}.example/${'p'.repeat(skewed(60))}`;
const draw = (type: DataType, value: () => Value) => column(type, Array.from({ length: 8000 }, value));

const visitedAt = draw(TYPES.timestampS, () => JULY + skewed(40 * 86_400));
const hits = {
  ViewID: draw(TYPES.int64, () => sparse(1e9)),
  Visitor: draw(TYPES.int64, () => sparse(2000)),
  Address: draw(TYPES.int32, () => BigInt.asIntN(32, sparse(900))),
  Site: draw(TYPES.int32, () => skewed(12)),
  Region: draw(TYPES.int32, () => skewed(200)),
  Advert: draw(TYPES.int16, () => often(0, skewed(20))),
  Engine: draw(TYPES.int16, () => skewed(8)),
  Source: draw(TYPES.int16, () => skewed(9) - 1),
  Maker: draw(TYPES.int16, () => skewed(5)),
  Phone: draw(TYPES.string, () => often('', `model ${skewed(30)}`)),
  Phrase: draw(TYPES.string, () => often('', `${random.pick(['купить', 'cheap'])} thing ${skewed(700)}`)),
  Title: draw(TYPES.string, () => often(`Page ${skewed(300)}`, random.pick(['', 'Search – results']))),
  URL: draw(TYPES.string, address),
  Referrer: draw(TYPES.string, () => often(address(), '')),
  URLHash: draw(TYPES.int64, () => sparse(50)),
  ReferrerHash: draw(TYPES.int64, () => sparse(4)),
  Width: draw(TYPES.int16, () => 800 + 16 * skewed(70)),
  Height: draw(TYPES.int16, () => 600 + 8 * skewed(20)),
  Reload: draw(TYPES.int16, () => skewed(2)),
  Link: draw(TYPES.int16, () => random.below(2)),
  VisitTime: visitedAt,
  VisitDate: column(
    TYPES.date32,
    visitedAt.values.map((seconds) => (seconds as bigint) / 86_400n),
  ),
};

const IN_JULY = "Site = 0 AND VisitDate >= '2013-07-01' AND VisitDate <= '2013-07-31' AND Reload = 0";

/** Each ends its ORDER BY with its keys, so that a LIMIT has one right answer. */
const QUERIES = [
  'SELECT Advert, COUNT(*) FROM input WHERE Advert <> 0 GROUP BY Advert ORDER BY COUNT(*) DESC, 1;',
  'SELECT Region, COUNT(DISTINCT Visitor) AS u FROM input GROUP BY Region ORDER BY u DESC, 1 LIMIT 10;',
  'SELECT Region, SUM(Advert), COUNT(*) AS c, AVG(Width), COUNT(DISTINCT Visitor) FROM input GROUP BY Region ORDER BY c DESC, 1 LIMIT 10;',
  "SELECT Phone, COUNT(DISTINCT Visitor) AS u FROM input WHERE Phone <> '' GROUP BY Phone ORDER BY u DESC, 1 LIMIT 10;",
  "SELECT Maker, Phone, COUNT(DISTINCT Visitor) AS u FROM input WHERE Phone <> '' GROUP BY Maker, Phone ORDER BY u DESC, 1, 2 LIMIT 10;",
  "SELECT Phrase, COUNT(*) AS c FROM input WHERE Phrase <> '' GROUP BY Phrase ORDER BY c DESC, 1 LIMIT 10;",
  "SELECT Phrase, COUNT(DISTINCT Visitor) AS u FROM input WHERE Phrase <> '' GROUP BY Phrase ORDER BY u DESC, 1 LIMIT 10;",
  "SELECT Engine, Phrase, COUNT(*) AS c FROM input WHERE Phrase <> '' GROUP BY Engine, Phrase ORDER BY c DESC, 1, 2 LIMIT 10;",
  'SELECT Visitor, COUNT(*) FROM input GROUP BY Visitor ORDER BY COUNT(*) DESC, 1 LIMIT 10;',
  'SELECT Visitor, Phrase, COUNT(*) FROM input GROUP BY Visitor, Phrase ORDER BY COUNT(*) DESC, 1, 2 LIMIT 10;',
  'SELECT Visitor, extract(minute FROM VisitTime) AS m, Phrase, COUNT(*) FROM input GROUP BY Visitor, m, Phrase ORDER BY COUNT(*) DESC, 1, 2, 3 LIMIT 10;',
  "SELECT Phrase, MIN(URL), COUNT(*) AS c FROM input WHERE URL LIKE '%search%' AND Phrase <> '' GROUP BY Phrase ORDER BY c DESC, 1 LIMIT 10;",
  `SELECT Phrase, MIN(URL), MIN(Title), COUNT(*) AS c, COUNT(DISTINCT Visitor) FROM input
    WHERE Title LIKE '%Search%' AND URL NOT LIKE '%.search.%' AND Phrase <> '' GROUP BY Phrase ORDER BY c DESC, 1 LIMIT 10;`,
  "SELECT Site, AVG(STRLEN(URL)) AS l, COUNT(*) AS c FROM input WHERE URL <> '' GROUP BY Site HAVING COUNT(*) > 250 ORDER BY l DESC, 1 LIMIT 25;",
  String.raw`SELECT REGEXP_REPLACE(Referrer, '^https?://(?:www\.)?([^/]+)/.*$', '\1') AS k, AVG(STRLEN(Referrer)) AS l, COUNT(*) AS c, MIN(Referrer)
    FROM input WHERE Referrer <> '' GROUP BY k HAVING COUNT(*) > 40 ORDER BY l DESC, 1 LIMIT 25;`,
  "SELECT Engine, Address, COUNT(*) AS c, SUM(Reload), AVG(Width) FROM input WHERE Phrase <> '' GROUP BY Engine, Address ORDER BY c DESC, 1, 2 LIMIT 10;",
  "SELECT ViewID, Address, COUNT(*) AS c, SUM(Reload), AVG(Width) FROM input WHERE Phrase <> '' GROUP BY ViewID, Address ORDER BY c DESC, 1, 2 LIMIT 10;",
  'SELECT ViewID, Address, COUNT(*) AS c, SUM(Reload), AVG(Width) FROM input GROUP BY ViewID, Address ORDER BY c DESC, 1, 2 LIMIT 10;',
  'SELECT URL, COUNT(*) AS c FROM input GROUP BY URL ORDER BY c DESC, 1 LIMIT 10;',
  'SELECT 1, URL, COUNT(*) AS c FROM input GROUP BY 1, URL ORDER BY c DESC, 2 LIMIT 10;',
  `SELECT Address, Address - 1, Address - 2, Address - 3, COUNT(*) AS c FROM input
    GROUP BY Address, Address - 1, Address - 2, Address - 3 ORDER BY c DESC, 1 LIMIT 10;`,
  `SELECT URL, COUNT(*) AS Views FROM input WHERE ${IN_JULY} AND URL <> '' GROUP BY URL ORDER BY Views DESC, 1 LIMIT 10;`,
  `SELECT Title, COUNT(*) AS Views FROM input WHERE ${IN_JULY} AND Title <> '' GROUP BY Title ORDER BY Views DESC, 1 LIMIT 10;`,
  `SELECT URL, COUNT(*) AS Views FROM input WHERE ${IN_JULY} AND Link <> 0 GROUP BY URL ORDER BY Views DESC, 1 LIMIT 10 OFFSET 100;`,
  `SELECT Source, Engine, Advert, CASE WHEN (Engine = 0 AND Advert = 0) THEN Referrer ELSE '' END AS Src, URL AS Dst, COUNT(*) AS Views
    FROM input WHERE ${IN_JULY} GROUP BY Source, Engine, Advert, Src, Dst ORDER BY Views DESC, 1, 2, 3, 4, 5 LIMIT 10 OFFSET 1000;`,
  `SELECT URLHash, VisitDate, COUNT(*) AS Views FROM input WHERE ${IN_JULY} AND Source IN (-1, 6) AND ReferrerHash = -7046029254386353131
    GROUP BY URLHash, VisitDate ORDER BY Views DESC, 1, 2 LIMIT 10 OFFSET 20;`,
  `SELECT Width, Height, COUNT(*) AS Views FROM input WHERE ${IN_JULY} AND URLHash = 4354685564936845354
    GROUP BY Width, Height ORDER BY Views DESC, 1, 2 LIMIT 10 OFFSET 20;`,
  `SELECT DATE_TRUNC('minute', VisitTime) AS M, COUNT(*) AS Views FROM input WHERE ${IN_JULY}
    GROUP BY DATE_TRUNC('minute', VisitTime) ORDER BY DATE_TRUNC('minute', VisitTime) LIMIT 10 OFFSET 1000;`,
];

test.each(QUERIES)('%s', async (sql) => {
  const { rows } = await expectSameAsDuckDB(hits, sql, { ordered: true, batchRows: 3000 });
  expect(rows).not.toEqual([]);
});

test('a LIMIT without an order gives whole groups', async () => {
  const sql = 'SELECT Visitor, Phrase, COUNT(*) FROM input GROUP BY Visitor, Phrase';
  const { rows } = await resultOf(hits, `${sql} LIMIT 10;`);
  expect(new Set(rows.map(String)).size).toBe(10);
  expect((await askDuckDB(hits, sql)).rows).toEqual(expect.arrayContaining([...rows]));
});
