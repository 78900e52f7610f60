import { type Dataset, grouped, type Question, type Workload, workloads } from './workload.ts';

const IDS = ['id1', 'id2', 'id3', 'id4', 'id5', 'id6'];

const QUESTIONS: Record<string, Question> = {
  q1: grouped(['id1'], ['sum(v1)']),
  q2: grouped(['id1', 'id2'], ['sum(v1)']),
  q3: grouped(['id3'], ['sum(v1)', 'avg(v3)']),
  q4: grouped(['id4'], ['avg(v1)', 'avg(v2)', 'avg(v3)']),
  q5: grouped(['id6'], ['sum(v1)', 'sum(v2)', 'sum(v3)']),
  q6: { sql: 'SELECT id4, id5, median(v3) AS m, stddev(v3) AS s FROM input GROUP BY id4, id5' },
  q7: {
    sql: 'SELECT id3, max(v1) - min(v2) AS spread FROM input GROUP BY id3',
    acero: { by: ['id3'], agg: ['max(v1)', 'min(v2)'], select: ['id3', 'a0 - a1'] },
  },
  q8: {
    sql: 'SELECT id6, max(v3, 2) AS largest FROM input GROUP BY id6',
    polars: (input, { col }) => input.groupBy('id6').agg(col('v3').dropNulls().sort(true).head(2)),
  },
  q9: {
    sql: 'SELECT id2, id4, pow(corr(v1, v2), 2) AS r2 FROM input GROUP BY id2, id4',
    acero: {
      // Each of x and y is null where either input is.
      derive: { x: 'v1 + v2 * 0', y: 'v2 + v1 * 0', xy: 'v1 * v2' },
      by: ['id2', 'id4'],
      agg: ['avg(xy)', 'avg(x)', 'avg(y)', 'var_pop(x)', 'var_pop(y)'],
      select: ['id2', 'id4', 'pc.divide(pc.power(a0 - a1 * a2, 2), a3 * a4)'],
    },
  },
  q10: grouped(IDS, ['sum(v3)', 'count(*)']),
};

interface Variant extends Pick<Dataset, 'scale' | 'dictionaries'> {
  readonly k?: number;
  readonly nulls?: boolean;
  readonly sorted?: boolean;
}

/** With nulls, one key in twenty and one measure in twenty is missing. */
function dataset(name: string, { k = 100, nulls = false, sorted = false, ...rest }: Variant): Dataset {
  const key = (code: string): string => (nulls ? `if(${code} % 20 = 0, NULL, ${code})` : code);
  const label = (code: string, digits: number): string =>
    `'id' || lpad(${key(code)}::VARCHAR, ${digits}, '0')`;
  const measure = (value: string, stream: number): string =>
    nulls ? `if(pick(i, ${stream}, 20) = 0, NULL, ${value})` : value;
  const select = (rows: number): string => `
    SELECT ${label('c1', 3)} AS id1, ${label('c2', 3)} AS id2, ${label('c3', 10)} AS id3,
      ${key('c4')} AS id4, ${key('c5')} AS id5, ${key('c6')} AS id6,
      ${measure('1 + pick(i, 7, 5)', 10)} AS v1,
      ${measure('1 + pick(i, 8, 15)', 11)} AS v2,
      ${measure('round(unit(i, 9) * 100, 6)', 12)} AS v3
    FROM (
      SELECT i, ${[k, k, rows / k, k, k, rows / k].map((n, at) => `1 + pick(i, ${at + 1}, ${Math.ceil(n)}) AS c${at + 1}`)}
      FROM range(${rows}) AS numbers(i))
    ${sorted ? `ORDER BY ${IDS}, i` : ''}`;
  return { name, select, ...rest };
}

const VARIANTS: Record<string, Variant> = {
  base: {},
  dictionary: { dictionaries: ['id1', 'id2', 'id3'] },
  k10: { k: 10 },
  k2: { k: 2 },
  nulls: { nulls: true },
  sorted: { sorted: true },
  small: { scale: 0.01 },
  huge: { scale: 10 },
};

export const DB_BENCHMARK: readonly Workload[] = Object.entries(VARIANTS).flatMap(([name, variant]) =>
  workloads('db-benchmark', dataset(name, variant), QUESTIONS),
);
