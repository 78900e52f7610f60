import { type Dataset, grouped, type Workload, workloads } from './workload.ts';

const TOTALS = ['sum(v)', 'count(*)'];

function dataset(name: string, columns: (rows: number) => string): Dataset {
  return {
    name,
    select: (rows) => `SELECT ${columns(rows)}, pick(i, 0, 1000) AS v FROM range(${rows}) AS numbers(i)`,
  };
}

const sparse = dataset(
  'sparse',
  () => `sparse(pick(i, 1, 10)) AS k10, sparse(pick(i, 2, 1000)) AS k1k, sparse(pick(i, 3, 100000)) AS k100k,
    sparse(pick(i, 4, 1000000)) AS k1m, sparse(i) AS unique_key`,
);

const skew = dataset(
  'skew',
  (rows) => `sparse(zipf(i, 1, 1000000)) AS zipf,
    sparse(if(unit(i, 2) < 0.9, 0, pick(i, 3, 1000000))) AS hot,
    sparse(pick(i, 4, if(i < ${rows / 2}, 100, 2000000))) AS growing,
    sparse(pick(i, 5, if(i < ${rows / 2}, 2000000, 100))) AS shrinking`,
);

const uuids = dataset('uuid', () => 'md5(pick(i, 1, 1000000)::VARCHAR)::UUID AS id, id::VARCHAR AS id_text');

const urls = dataset('urls', () => 'url(zipf(i, 1, 1000000)) AS url');

const mixed = dataset(
  'mixed',
  () => `if(unit(i, 1) < 0.1, NULL, phrase(pick(i, 2, 50))) AS label,
    if(unit(i, 3) < 0.1, NULL, sparse(pick(i, 4, 40))) AS account,
    if(unit(i, 5) < 0.1, NULL, DATE '2024-01-01' + pick(i, 6, 90)) AS shipped,
    pick(i, 7, 1000) AS k, unit(i, 8) AS x, unit(i, 9) * 1000 AS y, pick(i, 10, 100) AS m,
    pick(i, 11, 1000000)::BIGINT AS n, if(unit(i, 12) < 0.05, NULL, unit(i, 13)) AS z`,
);

const THIRTY_AGGREGATES = ['v', 'x', 'y', 'm', 'n', 'z'].flatMap((column) =>
  ['sum', 'avg', 'min', 'max', 'count'].map((name) => `${name}(${column})`),
);

export const KEYS: readonly Workload[] = [
  ...workloads('keys', sparse, {
    10: grouped(['k10'], TOTALS),
    '1k': grouped(['k1k'], TOTALS),
    '100k': grouped(['k100k'], TOTALS),
    '1m': grouped(['k1m'], TOTALS),
    unique: grouped(['unique_key'], TOTALS),
  }),
  ...workloads('keys', skew, {
    zipf: grouped(['zipf'], TOTALS),
    'hot-key': grouped(['hot'], TOTALS),
    growing: grouped(['growing'], TOTALS),
    shrinking: grouped(['shrinking'], TOTALS),
  }),
  ...workloads('keys', uuids, { binary: grouped(['id'], TOTALS), text: grouped(['id_text'], TOTALS) }),
  ...workloads('keys', urls, { '1m': grouped(['url'], TOTALS) }),
  ...workloads('keys', mixed, {
    composite: grouped(['label', 'account', 'shipped'], TOTALS),
    'no-keys': grouped([], ['sum(v)', 'avg(x)', 'min(y)', 'max(n)', 'count(z)']),
    '30-aggregates': grouped(['k'], THIRTY_AGGREGATES),
  }),
];
