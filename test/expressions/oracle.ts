import { expect } from 'vitest';
import type { DataType } from '../../src/core/types.ts';
import {
  askDuckDB,
  type Check,
  type ColumnShape,
  column,
  firstDifference,
  Random,
  randomColumn,
  resultOf,
  rowCount,
  type Table,
  TYPES,
} from '../support/index.ts';

/** An expression, or ours and DuckDB's where they are spelled differently. */
export type Case = string | readonly [ours: string, theirs: string];

/** DuckDB would otherwise lift a repeated expression out of its TRY. */
const KEEP_TRY = "SET disabled_optimizers = 'common_subexpressions'";
const RUN = { threads: 1, tiny: false, garbage: true };

export function randomTable(types: Record<string, DataType>, shape: ColumnShape = {}, rows = 300): Table {
  const random = new Random(rows);
  return Object.fromEntries(
    Object.entries(types).map(([name, type]) => [
      name,
      randomColumn(random, type, rows, { nulls: 0.1, ...shape }),
    ]),
  );
}

/** Every combination of the columns' values. */
export function crossed(table: Table): Table {
  const columns = Object.entries(table);
  const rows = columns.reduce((count, [, { values }]) => count * values.length, 1);
  let stride = 1;
  return Object.fromEntries(
    columns.map(([name, { type, values }]) => {
      const spread = Array.from(
        { length: rows },
        (_, row) => values[Math.floor(row / stride) % values.length]!,
      );
      stride *= values.length;
      return [name, column(type, spread)];
    }),
  );
}

/** Splits expressions that are written on lines, or with ` ; ` between them. */
export function cases(text: string): string[] {
  return text.trim().split(/\s*\n\s*| ; /);
}

/**
 * Expects DuckDB's value on every row. The rows on which DuckDB fails are ruled out by a CASE, and the first
 * of them must fail here too.
 */
export async function expectValues(columns: Table, all: readonly Case[], check: Check = {}): Promise<void> {
  const table = { ...columns, id: column(TYPES.int32, [...Array(rowCount(columns)).keys()]) };
  const pairs = all.map((each) => (typeof each === 'string' ? [each, each] : each));
  const theirs = pairs.map(([, sql]) => `TRY(${sql}), TRY((${sql}) IS NULL) IS NULL`);
  const answer = await askDuckDB(
    table,
    `${KEEP_TRY}; SELECT ${theirs.join(', ')} FROM input ORDER BY id`,
    check.zone,
  );
  const failing = pairs.map((_, i) => answer.rows.flatMap((row, id) => (row[2 * i + 1] ? [id] : [])));
  const ours = pairs.map(([sql], i) =>
    failing[i]!.length ? `CASE WHEN id NOT IN (${failing[i]}) THEN ${sql} END` : sql,
  );
  const result = await resultOf(
    table,
    `SELECT id, ${ours.map((sql) => `first(${sql})`).join(', ')} GROUP BY id`,
    RUN,
  );
  const rows = result.rows.toSorted((a, b) => Number(a[0]) - Number(b[0]));

  for (const [i, [sql]] of pairs.entries()) {
    const difference = firstDifference(
      { fields: [result.fields[i + 1]!], rows: rows.map((row) => [row[i + 1]!]) },
      { fields: [answer.fields[2 * i]!], rows: answer.rows.map((row) => [row[2 * i]!]) },
      { tolerance: 1e-14, ...check, ordered: true },
    );
    const row = Number(difference?.match(/^Row (\d+)/)?.[1]);
    const inputs = Object.entries(columns).filter(([name]) => new RegExp(`\\b${name}\\b`).test(sql));
    if (difference)
      expect
        .soft(
          false,
          `${sql} of ${inputs.map(([, { values }]) => values[row]).join(' | ')}` +
            difference.replace(/columns.*/, ''),
        )
        .toBe(true);
    const [id] = failing[i]!;
    if (id === undefined) continue;
    const outcome = await resultOf(table, `SELECT first(${sql}) WHERE id = ${id}`, RUN).catch(
      (error) => error,
    );
    expect
      .soft(outcome.status, `${sql} of ${inputs.map(([, { values }]) => values[id]).join(' | ')}`)
      .toBe(422);
  }
}

/** Our value of an expression on each row, in order. */
export async function valuesOf(table: Table, sql: string): Promise<unknown> {
  return (await resultOf(table, `SELECT list(${sql})`, RUN)).rows[0]![0];
}
