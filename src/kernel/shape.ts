/**
 * What kernels may assume about the input so far. It only ever widens: when a morsel breaks it, new kernels
 * are generated and the groups gathered until then are rewritten for them.
 */
export interface Shape {
  readonly columns: readonly ColumnShape[];
  /** There may be 2^31 rows or more, so narrow sums need their carry. */
  readonly manyRows: boolean;
}

export interface ColumnShape {
  readonly nullRows: boolean;
  /** Its dictionary holds a null. */
  readonly nullEntries: boolean;
  /** No string is longer. Tracked only for columns that keys are made of. */
  readonly longest: number;
  /** None is shorter either, as with codes and ids, so its offsets need not be read. */
  readonly uniform?: boolean;
}

export const MANY_ROWS = 2 ** 31;

/** Strings up to this long are packed into a key's words. */
export const LONGEST_PACKED = 47;
export const UNPACKED = LONGEST_PACKED + 1;

export function covers(shape: Shape, other: Shape): boolean {
  return (
    (shape.manyRows || !other.manyRows) &&
    shape.columns.every((column, i) => {
      const { nullRows, nullEntries } = other.columns[i]!;
      const coversNulls = (column.nullRows || !nullRows) && (column.nullEntries || !nullEntries);
      return coversNulls && coversLengths(column, other.columns[i]!);
    })
  );
}

function coversLengths(column: ColumnShape, { longest, uniform = false }: ColumnShape): boolean {
  return column.uniform ? uniform && longest === column.longest : longest <= column.longest;
}

/** The longest string that takes as many words as one of this length, with its length in the last byte. */
export function roomyLength(length: number): number {
  return Math.min(length | 7, UNPACKED);
}

/** A shape that covers both. Each change costs a pass over all groups, so `generously` leaves few to come. */
export function widen(shape: Shape, other: Shape, generously: boolean): Shape {
  return {
    manyRows: shape.manyRows || other.manyRows,
    columns: shape.columns.map((column, i) => {
      const { nullRows, nullEntries, longest } = other.columns[i]!;
      const longer = generously ? UNPACKED : roomyLength(Math.max(longest, column.longest));
      return {
        ...column,
        nullRows: column.nullRows || nullRows || generously,
        nullEntries: column.nullEntries || nullEntries,
        ...(!coversLengths(column, other.columns[i]!) && { longest: longer, uniform: false }),
      };
    }),
  };
}
