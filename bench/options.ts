import { availableParallelism } from 'node:os';
import { type ParseArgsConfig, parseArgs } from 'node:util';

const COMMON = {
  rows: { type: 'string', default: '10e6' },
  threads: { type: 'string', default: String(availableParallelism()) },
  runs: { type: 'string', default: '20' },
  match: { type: 'string', default: '' },
  help: { type: 'boolean' },
} as const;

const COMMON_USAGE = `
  --match REGEX    only the workloads or tables whose name matches
  --rows N         the size of the data (default 10e6)
  --threads N      for every engine (default: all processors)
  --runs N         the most timed runs of each (default 20)

Data is cached in BENCH_DATA (default build/data), up to BENCH_DATA_GB (default 4).
Polars needs "npm run install:polars". Acero needs pyarrow in PYTHON (default python3).`;

export interface CommonOptions {
  readonly rows: number;
  readonly threads: number;
  readonly runs: number;
  readonly match: RegExp;
}

type Values<Options extends ParseArgsConfig['options']> = ReturnType<
  typeof parseArgs<{ options: Options }>
>['values'];

/** The options that all benchmarks share, and a program's own. */
export function readOptions<const Own extends ParseArgsConfig['options']>(
  usage: string,
  own: Own,
): CommonOptions & Values<Own> {
  const { values } = parseArgs({ options: { ...own, ...COMMON } as typeof COMMON });
  if (values.help) {
    console.log(usage + COMMON_USAGE);
    process.exit(0);
  }
  return {
    ...(values as unknown as Values<Own>),
    rows: count('rows', values.rows),
    threads: count('threads', values.threads),
    runs: count('runs', values.runs),
    match: new RegExp(values.match),
  };
}

export function count(option: string, text: string): number {
  const value = Number(text);
  if (!Number.isInteger(value) || value < 1)
    throw new Error(`--${option} takes a positive integer, not ${text}.`);
  return value;
}

export function choices<Choice extends string>(
  option: string,
  text: string,
  known: readonly Choice[],
): Choice[] {
  const chosen = text.split(',') as Choice[];
  if (chosen.some((choice) => !known.includes(choice))) {
    throw new Error(`--${option} takes a comma list of ${known.join(', ')}, not ${text}.`);
  }
  return chosen;
}
