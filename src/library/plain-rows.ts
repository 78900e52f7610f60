import { SwissaggError } from '../core/errors.ts';
import type { Query } from '../core/query.ts';
import type { InputField } from '../core/schema.ts';
import { FLOAT64, INT64, NULL, STRING } from '../core/types.ts';
import { planQuery } from '../sql/index.ts';
import type { PlanColumn } from '../sql/plan.ts';
import { encodeColumns, naturalType } from './plain-columns.ts';

/** Values by position, or by column name. */
export type PlainRow = readonly unknown[] | object;

const NUMERAL = /^\s*[-+]?(\d+(\.\d*)?|\.\d+)(e[-+]?\d+)?\s*$/i;
const WHOLE = /^\s*[-+]?\d+\s*$/;

/** Aggregates that take text but compare it, with the position of the argument that they compare. */
const COMPARING: Readonly<Record<string, number>> = {
  min: 0,
  max: 0,
  median: 0,
  quantile_disc: 0,
  arg_min: 1,
  arg_max: 1,
};

/** Plain arrays or objects, as input. */
export class PlainRows {
  readonly length: number;
  private readonly rows: readonly PlainRow[];

  constructor(rows: Iterable<PlainRow>) {
    this.rows = [...rows];
    this.length = this.rows.length;
    if (this.rows.some((row) => typeof row !== 'object' || row === null)) {
      throw new SwissaggError(
        'invalid_value',
        'Each row must be an array or an object. For one row, write [row].',
      );
    }
  }

  /** These columns as Arrow, except any that no row has. */
  encode(columns: readonly PlanColumn[]): Iterable<Uint8Array> {
    const present = columns.flatMap(({ name, type, path }) => {
      const values = this.valuesOf(name, path[0]!);
      return values.some((value) => value !== undefined) ? [{ name, type, values }] : [];
    });
    return encodeColumns(present, this.length);
  }

  /** Types for the columns. Text that is all numerals is numbers if the query computes with it or ranks it. */
  fieldsFor(query: Query): InputField[] {
    const columns = this.names().map((name, position) => {
      const values = this.valuesOf(name, position).filter((value) => value !== null && value !== undefined);
      const type = naturalType(values);
      return { name, type, values, isNumerals: type === STRING && values.every(isNumeral) };
    });
    return columns.map(({ name, type, values, isNumerals }, position) => {
      if (!isNumerals) return { name, type };
      // A null suits every function, so each column is judged by itself.
      const alone = columns.map((other, i) =>
        other.isNumerals && i !== position ? { ...other, type: NULL } : other,
      );
      const isText = values.some((value) => typeof value === 'string') && suitsText(query, alone, position);
      return { name, type: isText ? STRING : needsExactness(values) ? INT64 : FLOAT64 };
    });
  }

  private names(): string[] {
    const names = new Set<string>();
    for (const row of this.rows) {
      for (const key of Array.isArray(row) ? row.keys() : Object.keys(row))
        names.add(typeof key === 'number' ? `column${key}` : key);
    }
    return [...names];
  }

  private valuesOf(name: string, position: number): unknown[] {
    return this.rows.map((row) =>
      Array.isArray(row) ? row[position] : (row as Record<string, unknown>)[name],
    );
  }
}

function isNumeral(value: unknown): boolean {
  return typeof value !== 'string' || NUMERAL.test(value);
}

/** Whole numbers, of which a double would round some. */
function needsExactness(values: readonly unknown[]): boolean {
  return (
    values.every((value) => WHOLE.test(String(value))) &&
    !values.every((value) => Number.isSafeInteger(Number(value)))
  );
}

function suitsText(query: Query, fields: readonly InputField[], position: number): boolean {
  try {
    const { aggregates, columns } = planQuery(query, fields);
    return !aggregates.some(({ name, args }) => {
      const compared = args[COMPARING[name] ?? -1];
      return compared?.kind === 'column' && columns[compared.index]!.path[0] === position;
    });
  } catch (error) {
    if ((error as SwissaggError).code === 'type_mismatch') return false;
    throw error;
  }
}
