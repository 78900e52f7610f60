import { fileURLToPath } from 'node:url';
import { type Dataset, grouped, type Workload, workloads } from './workload.ts';

/** Page views with the skew of a web log: most have no search phrase, advert or phone. */
const hits: Dataset = {
  name: 'hits',
  select: (rows) => `
    SELECT sparse(i) AS watch_id,
      sparse(floor(pow(unit(i, 1), 2) * ${rows / 5})::INT) AS user_id,
      (hash(user_id) >> 33)::INT AS client_ip,
      zipf(i, 2, 6000) AS counter_id,
      zipf(user_id >> 8, 3, 9000) AS region_id,
      if(unit(i, 4) < 0.99, 0, zipf(i, 5, 20))::SMALLINT AS advert,
      if(unit(i, 6) < 0.87, '', phrase(zipf(i, 7, ${rows}))) AS search_phrase,
      if(unit(i, 8) < 0.94, '', 'model ' || zipf(i, 9, 160)) AS phone,
      url(zipf(i, 10, ${rows / 2})) AS url,
      TIMESTAMP '2013-07-14' + to_seconds(i * 172800 // ${rows} + pick(i, 11, 600)) AS event_time,
      (800 + 16 * pick(i, 12, 70))::SMALLINT AS width,
      (unit(i, 13) < 0.1)::SMALLINT AS is_refresh
    FROM range(${rows}) AS numbers(i)`,
};

const lineitem: Dataset = {
  name: 'tpch',
  select: (rows) => `
    SELECT (1 + pick(i, 1, 50))::DECIMAL(15, 2) AS quantity,
      (quantity * (90000 + pick(i, 2, 120000)) * 0.01)::DECIMAL(15, 2) AS price,
      (pick(i, 3, 11) * 0.01)::DECIMAL(15, 2) AS discount,
      (pick(i, 4, 9) * 0.01)::DECIMAL(15, 2) AS tax,
      DATE '1992-01-02' + pick(i, 5, 2526) AS ship_date,
      CASE WHEN ship_date + pick(i, 6, 30) >= DATE '1995-06-17' THEN 'N' WHEN unit(i, 7) < 0.5 THEN 'R' ELSE 'A' END AS flag,
      if(ship_date > DATE '1995-06-17', 'O', 'F') AS status
    FROM range(${rows}) AS numbers(i)`,
};

const FLIGHTS_FILE = fileURLToPath(
  new URL('../data/flights-3m.parquet', import.meta.resolve('vega-datasets')),
);

/** Three million real flights, from the US Bureau of Transportation Statistics. */
const flights: Dataset = {
  name: 'flights',
  scale: 0.3,
  select: (rows) => `FROM '${FLIGHTS_FILE.replaceAll("'", "''")}' LIMIT ${rows}`,
};

const notEmpty = (column: string): [string, string] => [`${column} <> ''`, `${column} != ''`];
const top = 10;

export const ANALYTICS: readonly Workload[] = [
  ...workloads('analytics', hits, {
    adverts: grouped(['advert'], ['count(*)'], { where: ['advert <> 0', 'advert != 0'], top: 20 }),
    'users-by-region': grouped(['region_id'], ['count(DISTINCT user_id)'], { top }),
    'users-by-phone': grouped(['phone'], ['count(DISTINCT user_id)'], { where: notEmpty('phone'), top }),
    'top-phrases': grouped(['search_phrase'], ['count(*)'], { where: notEmpty('search_phrase'), top }),
    'top-users': grouped(['user_id'], ['count(*)'], { top }),
    'top-user-phrases': grouped(['user_id', 'search_phrase'], ['count(*)'], { top }),
    'top-visits': grouped(['watch_id', 'client_ip'], ['count(*)', 'sum(is_refresh)', 'avg(width)'], { top }),
    'top-urls': grouped(['url'], ['count(*)'], { top }),
    like: grouped(['search_phrase'], ['count(*)', 'min(url)'], {
      where: [
        "url LIKE '%garden%' AND search_phrase <> ''",
        "pc.match_substring(url, 'garden') & (search_phrase != '')",
      ],
      top,
    }),
    'url-length': {
      sql: `SELECT counter_id, avg(strlen(url)) AS a0, count(*) AS a1 FROM input
        GROUP BY counter_id HAVING count(*) > 1000 ORDER BY a0 DESC, counter_id LIMIT 25`,
      polars: `SELECT counter_id, avg(octet_length(url)) AS a0, count(*) AS a1 FROM input
        GROUP BY counter_id HAVING count(*) > 1000 ORDER BY a0 DESC, counter_id LIMIT 25`,
      acero: {
        derive: { bytes: 'pc.binary_length(url)' },
        by: ['counter_id'],
        agg: ['avg(bytes)', 'count(*)'],
        having: 'a1 > 1000',
        top: 25,
      },
    },
    'by-minute': {
      sql: "SELECT date_trunc('minute', event_time) AS m, count(*) AS n FROM input WHERE is_refresh = 0 GROUP BY m",
      polars: (input, { col, len }) =>
        input.filter(col('is_refresh').eq(0)).groupBy(col('event_time').dt.truncate('1m')).agg(len()),
      acero: {
        where: 'is_refresh == 0',
        derive: { m: "pc.floor_temporal(event_time, unit='minute')" },
        by: ['m'],
        agg: ['count(*)'],
      },
    },
  }),
  ...workloads('analytics', lineitem, {
    q1: {
      sql: `SELECT flag, status, sum(quantity) AS a0, sum(price) AS a1, sum(price * (1 - discount)) AS a2,
          sum(price * (1 - discount) * (1 + tax)) AS a3, avg(quantity) AS a4, avg(price) AS a5,
          avg(discount) AS a6, count(*) AS a7
        FROM input WHERE ship_date <= DATE '1998-09-02' GROUP BY flag, status ORDER BY flag, status`,
      acero: {
        where: 'ship_date <= datetime.date(1998, 9, 2)',
        // Acero refuses a product past 38 digits, and rounds the mean of decimals to their scale.
        derive: {
          net: 'price * (pc.scalar(Decimal(1)) - discount)',
          gross: `(price * (pc.scalar(Decimal(1)) - discount)).cast(pa.decimal128(20, 4), safe=False) * (pc.scalar(Decimal(1)) + tax)`,
        },
        by: ['flag', 'status'],
        agg: ['sum(quantity)', 'sum(price)', 'sum(net)', 'sum(gross)', 'sum(discount)', 'count(*)'],
        select: [
          ...['flag', 'status', 'a0', 'a1', 'a2', 'a3'],
          ...['a0', 'a1', 'a4'].map((sum) => `${sum}.cast('float64') / a5`),
          'a5',
        ],
      },
    },
  }),
  ...workloads('analytics', flights, {
    origins: grouped(['origin'], ['count(*)', 'avg(delay)']),
    routes: grouped(['origin', 'destination'], ['count(*)', 'avg(delay)', 'max(distance)']),
    'late-routes': grouped(['origin', 'destination'], ['count(*)'], {
      where: ['delay > 30', 'delay > 30'],
      top,
    }),
    daily: {
      sql: "SELECT date_trunc('day', date) AS d, origin, avg(delay) AS late FROM input GROUP BY d, origin",
      polars: (input, { col }) =>
        input.groupBy([col('date').dt.truncate('1d'), col('origin')]).agg(col('delay').mean()),
      acero: {
        derive: { d: "pc.floor_temporal(date, unit='day')" },
        by: ['d', 'origin'],
        agg: ['avg(delay)'],
      },
    },
  }),
];
