import { writeIpc } from '../arrow/write/index.ts';
import { SwissaggError } from '../core/errors.ts';
import type { Field, InputType } from '../core/schema.ts';
import { BINARY, BOOLEAN, type DataType, FLOAT64, INT64, NULL, STRING } from '../core/types.ts';
import type { ResultColumn } from '../core/vectors.ts';
import { show } from '../sql/binding/input.ts';
import { zoneOf } from '../sql/typing/clock.ts';

// JavaScript values as Arrow. Converting them to an aggregation's types is left to its kernels.

export interface PlainColumn extends Field {
  /** Null and undefined are both null. */
  readonly values: readonly unknown[];
}

const BATCH_ROWS = 16_384;
const INSTANT: DataType = { kind: 'timestamp', unit: 'ms', zone: 'UTC' };
const WALL_CLOCK: DataType = { kind: 'timestamp', unit: 'ms' };
const MIXED: InputType = { kind: 'unsupported', name: 'of mixed or unknown JavaScript values' };

/** The type that holds the values exactly. Numbers, bigints and strings have text in common. */
export function naturalType(values: readonly unknown[]): InputType {
  const types = new Set(values.map(typeOf));
  types.delete(NULL);
  if (types.size <= 1) return [...types][0] ?? NULL;
  return [...types].every((type) => type === FLOAT64 || type === INT64 || type === STRING) ? STRING : MIXED;
}

/** An Arrow stream of the columns. Where a column's type has no zone, a Date stands for its time in UTC. */
export function* encodeColumns(columns: readonly PlainColumn[], rows: number): Iterable<Uint8Array> {
  const fields = columns.map(({ name, type: wanted, values }): Field => {
    const type = naturalType(values);
    if (type.kind === 'struct' || type.kind === 'unsupported') {
      throw new SwissaggError(
        'type_mismatch',
        `The column ${show([name])} must hold values of one kind: numbers or well-formed strings, booleans, valid Dates, or bytes.`,
      );
    }
    return { name, type: type === INSTANT && zoneOf(wanted) === undefined ? WALL_CLOCK : type };
  });
  function* batches(): Iterable<{ rows: number; columns: ResultColumn[] }> {
    for (let from = 0; from < rows; from += BATCH_ROWS) {
      const to = Math.min(rows, from + BATCH_ROWS);
      yield {
        rows: to - from,
        columns: columns.map(({ values }, i) => encode(fields[i]!.type, values.slice(from, to))),
      };
    }
  }
  yield* writeIpc(fields, batches());
}

function typeOf(value: unknown): InputType {
  if (value === null || value === undefined) return NULL;
  if (typeof value === 'number') return FLOAT64;
  if (typeof value === 'string') return value.isWellFormed() ? STRING : MIXED;
  if (typeof value === 'boolean') return BOOLEAN;
  if (typeof value === 'bigint') return BigInt.asIntN(64, value) === value ? INT64 : STRING;
  if (value instanceof Date) return Number.isNaN(value.getTime()) ? MIXED : INSTANT;
  return value instanceof Uint8Array ? BINARY : MIXED;
}

function encode(type: DataType, values: readonly unknown[]): ResultColumn {
  const isValid = values.map((value) => value !== null && value !== undefined);
  const nullCount = values.length - isValid.filter(Boolean).length;
  const validity = bitmap(nullCount === 0 ? [] : isValid);
  return { length: values.length, nullCount, validity, ...buffers(type, values) };
}

function buffers(type: DataType, values: readonly unknown[]): Pick<ResultColumn, 'values' | 'data'> {
  if (type === BOOLEAN) return { values: bitmap(values) };
  if (type === FLOAT64) return { values: bytesOf(new Float64Array(values as number[])) };
  if (type !== STRING && type !== BINARY) {
    return {
      values: bytesOf(
        new BigInt64Array(values.map((value) => BigInt((value as bigint | Date)?.valueOf() ?? 0))),
      ),
    };
  }
  const items = values.map((value) => (value instanceof Uint8Array ? value : String(value ?? '')));
  const offsets = new Int32Array(items.length + 1);
  for (const [row, item] of items.entries()) offsets[row + 1] = offsets[row]! + Buffer.byteLength(item);
  const data = type === STRING ? Buffer.from(items.join('')) : Buffer.concat(items as Uint8Array[]);
  return { values: bytesOf(offsets), data };
}

function bitmap(bits: readonly unknown[]): Uint8Array {
  const bytes = new Uint8Array(Math.ceil(bits.length / 8));
  for (const [row, bit] of bits.entries()) if (bit) bytes[row >>> 3]! |= 1 << (row & 7);
  return bytes;
}

function bytesOf({ buffer }: ArrayBufferView): Uint8Array {
  return new Uint8Array(buffer);
}
