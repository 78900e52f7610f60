import type { DataType } from '../../src/core/types.ts';
import { column, type Run, rowsOf, type Table, TYPES, type Value } from '../support/index.ts';

/** States merged across lanes, and raw rows sent to partitions. */
export const PARALLEL_RUNS: readonly Run[] = [
  { options: { partial: 'on' }, batchRows: 97, garbage: true },
  { options: { partial: 'off' }, batchRows: [500, 0, 1], garbage: true },
];

export const RUNS: readonly Run[] = [...PARALLEL_RUNS, { threads: 1, tiny: false }];

/** Aggregates all of a column `x`, a row to a batch unless `run` says otherwise. */
export async function over(
  type: DataType,
  values: readonly Value[],
  aggregates: string,
  run: Run = { batchRows: 1 },
): Promise<readonly Value[]> {
  return (await rowsOf({ x: column(type, values) }, `SELECT ${aggregates}`, run))[0]!;
}

/** A table with a key `k` and a value `x`, whose groups are interleaved and keep their order. */
export function tableOfGroups(type: DataType, groups: readonly (readonly Value[])[]): Table {
  const rows = groups
    .flatMap((values, key) => values.map((value, position) => ({ key, value, at: position / values.length })))
    .sort((a, b) => a.at - b.at);
  return {
    k: column(
      TYPES.int32,
      rows.map(({ key }) => key),
    ),
    x: column(
      type,
      rows.map(({ value }) => value),
    ),
  };
}

export function sequence<T>(length: number, value: (index: number) => T): T[] {
  return Array.from({ length }, (_, index) => value(index));
}
