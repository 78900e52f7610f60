import { createRequire } from 'node:module';
import type { Question } from '../workloads/workload.ts';
import { type Contender, type Setting, timed } from './contender.ts';

// Polars is installed apart, so the little of it that the benchmark calls is declared here.

interface Expression {
  readonly dt: { truncate(every: string): Expression };
  dropNulls(): Expression;
  eq(value: number): Expression;
  head(length: number): Expression;
  mean(): Expression;
  sort(descending: boolean): Expression;
}

interface LazyFrame {
  filter(condition: Expression): LazyFrame;
  groupBy(keys: string | Expression | Expression[]): { agg(aggregate: Expression): LazyFrame };
  collect(): Promise<Frame>;
  collectSync(options: { engine: PolarsEngine }): Frame;
}

interface Frame {
  lazy(): LazyFrame;
  rechunk(): Frame;
  writeIPCStream(options?: { compression: string }): Buffer;
}

interface Polars {
  col(name: string): Expression;
  len(): Expression;
  readIPCStream(source: string | Buffer): Frame;
  SQLContext(frames: Record<string, Frame>): { execute(sql: string): LazyFrame };
}

export const POLARS_ENGINES = ['streaming', 'in-memory'] as const;
export type PolarsEngine = (typeof POLARS_ENGINES)[number];

/** Polars' own SQL, or a lazy query where that lacks a function. */
export type PolarsQuery = string | ((input: LazyFrame, polars: Polars) => LazyFrame);

const require = createRequire(import.meta.url);

export function loadPolars(threads: number): Polars {
  process.env.POLARS_MAX_THREADS = String(threads);
  return require('nodejs-polars');
}

export function lazyQuery(polars: Polars, input: Frame, question: Question): LazyFrame {
  const query = question.polars ?? question.sql;
  return typeof query === 'string'
    ? polars.SQLContext({ input }).execute(query)
    : query(input.lazy(), polars);
}

/** Reads its own frame, in one chunk, with whichever of its engines is faster. */
export async function open({ file, threads }: Setting): Promise<Contender> {
  const polars = loadPolars(threads);
  const input = polars.readIPCStream(file).rechunk();
  return {
    version: require('nodejs-polars/package.json').version,
    attempts: (workload) =>
      POLARS_ENGINES.map((engine) => {
        const collect = (): Frame => lazyQuery(polars, input, workload).collectSync({ engine });
        return { time: () => timed(collect), answer: async () => collect().writeIPCStream() };
      }),
    close: async () => {},
  };
}
