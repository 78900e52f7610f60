import type { ColumnPath } from '../core/schema.ts';
import type { DataType } from '../core/types.ts';

/**
 * A query with every name resolved and every cast spelled out. It is plain, immutable data, so it can
 * cross threads, and equal parts are deeply equal.
 *
 * Expressions read columns from one of two scopes. In `filter`, `keys` and `aggregates` a column is one
 * of `columns`. In `outputs`, `having` and `order` it belongs to a group: the keys, then the aggregates,
 * then, if there are `groupingSets`, the int32 position of the group's set.
 */
export interface Plan {
  readonly columns: readonly PlanColumn[];
  readonly filter?: Expression;
  readonly keys: readonly Expression[];
  /** Positions in `keys`, for each set. Absent when the only set is all keys. */
  readonly groupingSets?: readonly (readonly number[])[];
  readonly aggregates: readonly Aggregate[];
  readonly having?: Expression;
  readonly outputs: readonly Output[];
  /** SELECT DISTINCT over groups. Without aggregates or GROUP BY it is a grouping by the outputs instead. */
  readonly distinct?: boolean;
  readonly order: readonly Ordering[];
  readonly limit?: number;
  readonly offset?: number;
}

export interface PlanColumn {
  readonly name: string;
  readonly path: ColumnPath;
  readonly type: DataType;
}

export interface Output {
  readonly name: string;
  readonly expression: Expression;
}

export interface Direction {
  readonly descending: boolean;
  readonly nullsFirst: boolean;
}

export interface Ordering extends Direction {
  readonly expression: Expression;
}

export interface Aggregate {
  /** The function's main name, never an alias. `count(*)` is `count` without arguments. */
  readonly name: string;
  readonly type: DataType;
  readonly args: readonly Expression[];
  /** Arguments that must be constant: a quantile's fraction, a separator, a list's length. */
  readonly parameters: readonly (number | string)[];
  readonly distinct: boolean;
  readonly filter?: Expression;
  /** An ORDER BY inside the call: a direction for each of `args` after the first. */
  readonly order?: readonly Direction[];
}

export type Expression = Column | Literal | Call | Cast | Case;

export interface Column {
  readonly kind: 'column';
  readonly type: DataType;
  readonly index: number;
}

export interface Interval {
  readonly months: number;
  readonly days: number;
  readonly nanoseconds: bigint;
}

export interface Literal {
  readonly kind: 'literal';
  readonly type: DataType;
  /** A bigint for integers, unscaled decimals, and dates and times in their unit; a number for floats. */
  readonly value: null | boolean | bigint | number | string | Uint8Array | Interval;
}

/** An operator or a scalar function, under its main name. */
export interface Call {
  readonly kind: 'call';
  readonly type: DataType;
  readonly name: string;
  readonly args: readonly Expression[];
}

export interface Cast {
  readonly kind: 'cast';
  readonly type: DataType;
  readonly operand: Expression;
  /** `try_cast`: a value that does not convert gives null. */
  readonly orNull: boolean;
}

export interface Case {
  readonly kind: 'case';
  readonly type: DataType;
  readonly branches: readonly { readonly when: Expression; readonly result: Expression }[];
  readonly otherwise: Expression;
}
