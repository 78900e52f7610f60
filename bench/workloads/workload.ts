import type { PolarsQuery } from '../engines/polars.ts';

/** `functions` times one feature at a time beside DuckDB, and is no part of the headline. */
export const FAMILIES = ['db-benchmark', 'keys', 'analytics', 'functions'] as const;
export type Family = (typeof FAMILIES)[number];

export interface Dataset {
  readonly name: string;
  /** DuckDB SQL that yields the rows. It may use the macros of data/generate.ts. */
  readonly select: (rows: number) => string;
  /** Its size, as a multiple of the run's row count. */
  readonly scale?: number;
  /** String columns that are Arrow dictionaries for us, and enums or categoricals for the peers. */
  readonly dictionaries?: readonly string[];
  /** Strings are `Utf8View`. */
  readonly views?: boolean;
}

export interface Question {
  readonly sql: string;
  /** By default, Polars runs `sql`. Null if it cannot answer. */
  readonly polars?: PolarsQuery | null;
  /** Absent if Acero cannot answer. */
  readonly acero?: AceroPlan;
  /** Engines may differ in its values, so only the number of rows is checked. */
  readonly approximate?: boolean;
}

export interface Workload extends Question {
  readonly name: string;
  readonly family: Family;
  readonly dataset: Dataset;
}

/** Expressions are Python over `pyarrow.compute`, where aggregates are `a0`, `a1` and so on. */
export interface AceroPlan {
  readonly where?: string;
  readonly derive?: Readonly<Record<string, string>>;
  readonly by: readonly string[];
  /** In SQL's notation, each over one column. */
  readonly agg: readonly string[];
  readonly having?: string;
  /** By default, the keys and then the aggregates. */
  readonly select?: readonly string[];
  /** Keeps the rows with the greatest first aggregate, with ties going to the least keys. */
  readonly top?: number;
}

export function workloads(family: Family, dataset: Dataset, questions: Record<string, Question>): Workload[] {
  return Object.entries(questions).map(([name, question]) => ({
    name: `${dataset.name}/${name}`,
    family,
    dataset,
    ...question,
  }));
}

interface Clauses {
  /** The filter in SQL, and for Acero. */
  readonly where?: readonly [sql: string, acero: string];
  readonly top?: number;
}

/** A question that every engine can answer: aggregates of columns, grouped by columns. */
export function grouped(
  by: readonly string[],
  agg: readonly string[],
  { where, top }: Clauses = {},
): Question {
  const sql = [
    `SELECT ${[...by, ...agg.map((call, position) => `${call} AS a${position}`)].join(', ')} FROM input`,
    where && `WHERE ${where[0]}`,
    by.length > 0 && `GROUP BY ${by.join(', ')}`,
    top && `ORDER BY a0 DESC, ${by.join(', ')} LIMIT ${top}`,
  ];
  return { sql: sql.filter(Boolean).join(' '), acero: { where: where?.[1], by, agg, top } };
}

/** The workload's dataset without the columns that its query does not name. */
export function usedColumnsOf({ dataset, name, sql }: Workload): Dataset {
  const words = new Set(sql.match(/\w+/g));
  return {
    name: name.replace('/', '-'),
    select: (rows) => `SELECT COLUMNS('^(${[...words].join('|')})$') FROM (${dataset.select(rows)})`,
    scale: dataset.scale,
    dictionaries: dataset.dictionaries?.filter((column) => words.has(column)),
  };
}
