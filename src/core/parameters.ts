import { SwissaggError } from './errors.ts';
import { COMPRESSIONS, FORMATS, FORMULA_CHOICES, type OutputOptions } from './output.ts';
import {
  OPTION_CHOICES,
  type ParsedOptions,
  parseQueryOptions,
  type Query,
  type QueryOptions,
  type ShortQuery,
} from './query.ts';
import { EMIT_CHOICES, type MergeOptions } from './states.ts';

/** A URL parameter, and the command-line flag of the same name, as JSON Schema. */
export interface Parameter {
  readonly type: 'string' | 'integer' | 'array';
  readonly description: string;
  readonly enum?: readonly string[];
  readonly items?: { readonly type: 'string' };
  readonly minimum?: number;
}

export type Parameters = Readonly<Record<string, Parameter>>;

export const text = (description: string): Parameter => ({ type: 'string', description });
export const list = (description: string): Parameter => ({
  type: 'array',
  items: { type: 'string' },
  description,
});
export const count = (minimum: number, description: string): Parameter => ({
  type: 'integer',
  minimum,
  description,
});
export const choice = (choices: readonly string[], description: string): Parameter => ({
  type: 'string',
  enum: choices,
  description,
});

export const QUERY_PARAMETERS = {
  sql: text('The query in SQL, instead of the short form'),
  by: list('Keys: a comma list, or repeated'),
  agg: list('Aggregates: a comma list, or repeated'),
  where: text('Keeps the rows for which this is true'),
  having: text('Keeps the groups for which this is true'),
  order: list('Sorts the result: a comma list, or repeated'),
  limit: count(0, 'The most rows to return'),
} satisfies Record<'sql' | keyof ShortQuery, Parameter>;

export const OPTION_PARAMETERS = {
  max_groups: count(1, 'The most groups that the result may hold'),
  overflow: choice(OPTION_CHOICES.overflow, 'Whether more groups are an error, or form one last group'),
  partial: choice(OPTION_CHOICES.partial, 'Whether threads pre-aggregate, or partition raw rows'),
  key_mode: choice(OPTION_CHOICES.key_mode, 'The most specialised key mode allowed'),
  probe: choice(OPTION_CHOICES.probe, 'How hash tables match slots'),
  prefetch: choice(OPTION_CHOICES.prefetch, 'Whether large hash tables are loaded early'),
} satisfies Record<Exclude<keyof QueryOptions, 'signal'>, Parameter>;

export const OUTPUT_PARAMETERS = {
  format: choice(FORMATS, 'The format of the result'),
  compression: choice(COMPRESSIONS, 'Compresses the buffers of an Arrow result'),
  formulas: choice(FORMULA_CHOICES, 'Whether CSV text that looks like a formula gets an apostrophe'),
} satisfies Record<keyof OutputOptions, Parameter>;

export const BUCKET_PARAMETERS = {
  buckets: count(
    1,
    'Cuts the state into states of bounded size, each with keys of one bucket out of this many',
  ),
};

export const MERGE_PARAMETERS = {
  emit: choice(EMIT_CHOICES, "Final rows, a state, or one bucket's rows, not yet sorted or limited"),
  ...BUCKET_PARAMETERS,
} satisfies Record<keyof MergeParameters, Parameter>;

export type MergeParameters = Omit<MergeOptions, keyof QueryOptions>;

/** Refuses a format that has no place for the metadata of what is emitted. */
export function assertEmittable({ emit, format, compression }: MergeParameters & OutputOptions): void {
  if (emit === 'state' && (compression || (format ?? 'arrow') !== 'arrow')) {
    throw new SwissaggError(
      'invalid_option',
      'A state is a plain Arrow stream. Leave format and compression out.',
    );
  }
  if (emit === 'bucket' && format && !format.startsWith('arrow')) {
    throw new SwissaggError(
      'invalid_option',
      'emit=bucket needs the metadata of format arrow or arrow-file.',
    );
  }
}

export interface QueryParameters extends ShortQuery, Omit<QueryOptions, 'signal'> {
  readonly sql?: string;
}

export function queryFrom({ sql, by, agg, where, having, order, limit }: QueryParameters): Query {
  const short = { by, agg, where, having, order, limit };
  if (sql === undefined) {
    if (by !== undefined || agg !== undefined) return short;
    throw new SwissaggError('invalid_query', 'There is no query. Give sql, or by and agg.');
  }
  const extra = Object.entries(short).find(([, value]) => value !== undefined);
  if (!extra) return sql;
  throw new SwissaggError(
    'invalid_query',
    `${extra[0]} belongs to the short form, and cannot be given with sql. Write it in the SQL.`,
  );
}

export function optionsFrom(parameters: QueryParameters, signal?: AbortSignal): ParsedOptions {
  const { max_groups, overflow, partial, key_mode, probe, prefetch } = parameters;
  return parseQueryOptions({ max_groups, overflow, partial, key_mode, probe, prefetch, signal });
}
