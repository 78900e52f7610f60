import type { DataType } from '../../../src/core/types.ts';
import { decimal, TYPES as T } from '../../support/index.ts';

/** Families of types that the same expressions accept, with the types of their columns. */
export const COLUMN_TYPES = {
  bool: [T.boolean],
  int: [T.int8, T.int16, T.int32, T.int64, T.uint8, T.uint16, T.uint32],
  uint64: [T.uint64],
  single: [T.float16, T.float32],
  double: [T.float64],
  decimal: [T.decimal32, T.decimal64, T.decimal128, decimal(15, 2), decimal(4, 4), decimal(22, 0)],
  text: [T.string, T.string, T.string],
  bytes: [T.binary, T.binary3, T.uuid],
  date: [T.date32, T.date64],
  time: [T.timeS, T.timeMs, T.timeUs],
  stamp: [T.timestampS, T.timestampMs, T.timestampUs],
  zoned: [T.timestampUtc],
  span: [T.durationS, T.durationMs, T.durationUs],
  stampNs: [T.timestampNs],
  timeNs: [T.timeNs],
  spanNs: [T.durationNs],
  vast: [T.decimal256],
  nothing: [T.null],
} as const satisfies Record<string, readonly DataType[]>;

export type Sort = keyof typeof COLUMN_TYPES;

export const SORTS = Object.keys(COLUMN_TYPES) as Sort[];

/** One piece of a query, for us and for DuckDB. */
export interface Sql {
  readonly ours: string;
  readonly theirs: string;
}

export function same(text: string): Sql {
  return { ours: text, theirs: text };
}

export function joined(parts: readonly (Sql | string)[], separator = ''): Sql {
  const pieces = parts.map((part) => (typeof part === 'string' ? same(part) : part));
  return {
    ours: pieces.map(({ ours }) => ours).join(separator),
    theirs: pieces.map(({ theirs }) => theirs).join(separator),
  };
}
