import { SwissaggError } from '../core/errors.ts';
import { parseCount, type Query } from '../core/query.ts';
import { takesParameter } from '../sql/aggregates.ts';

/** Columns by position, counted from 0. An aggregator is its columns, its function and any parameter. */
export interface PositionalQuery {
  readonly by?: readonly number[];
  /** Such as `2 mean`, `3 ci_gauss 0.95` or `2 3 corr`. */
  readonly aggregators?: readonly string[];
}

const AGGREGATOR = /^\s*((?:\d+\s+)*)([a-z_]\w*)(?:\s+(\S.*?))?\s*$/is;
const NUMBER = /^-?(\d+\.?\d*|\.\d+)(e[-+]?\d+)?$/i;

/** Any other form of query is left as it is. */
export function fromPositional(query: Query | PositionalQuery): Query {
  if (typeof query !== 'object' || query === null) return query;
  const { by = [], aggregators, ...others } = query as PositionalQuery;
  if (aggregators === undefined && [by].flat().every((key) => typeof key !== 'number')) return query as Query;
  if ('agg' in others)
    throw new SwissaggError('invalid_query', 'With positions, give aggregators instead of agg.');
  return { ...others, by: [by].flat().map(column), agg: [aggregators ?? []].flat().map(call) };
}

function column(position: unknown): string {
  return `$${parseCount('A position', position, 0) + 1}`;
}

function call(aggregator: string): string {
  const [, positions = '', name, parameter] = AGGREGATOR.exec(aggregator) ?? [];
  if (name === undefined || (parameter !== undefined && !takesParameter(name.toLowerCase()))) {
    throw new SwissaggError(
      'invalid_query',
      `'${aggregator}' is not an aggregator. Write its columns, its function and any parameter, as in '3 ci_gauss 0.95' or '2 3 corr'.`,
    );
  }
  const columns = positions.match(/\d+/g)?.map(column) ?? ['*'];
  const constants =
    parameter === undefined
      ? []
      : [NUMBER.test(parameter) ? parameter : `'${parameter.replaceAll("'", "''")}'`];
  return `${name}(${[...columns, ...constants].join(', ')})`;
}
