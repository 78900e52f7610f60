import type { InputField, InputType } from '../../core/schema.ts';
import { type DataType, type TimeUnit, typeName } from '../../core/types.ts';
import type { PlanColumn } from '../../sql/plan.ts';

/** A name and a type, or a name and a struct's fields. Null keeps the place of a column that the query never names. */
export type StoredField = readonly [name: string, type: string | readonly StoredField[]] | null;

const UNREAD: InputField = { name: '', type: { kind: 'unsupported', name: 'unread' } };
const DEEPEST = 64;
const DECIMAL_DIGITS: Readonly<Record<string, number>> = { 32: 9, 64: 18, 128: 38, 256: 76 };

/** As much of a schema as it takes to bind the same query again. */
export function storeFields(
  fields: readonly InputField[],
  paths: readonly PlanColumn['path'][],
): StoredField[] {
  const end = paths.reduce((most, [position]) => Math.max(most, position! + 1), 0);
  return fields.slice(0, end).map(({ name, type }, position) => {
    const within = paths.filter(([first]) => first === position).map((path) => path.slice(1));
    if (within.length === 0) return null;
    if (type.kind !== 'struct') return [name, type.kind === 'unsupported' ? type.kind : typeName(type)];
    return [
      name,
      storeFields(
        type.fields,
        within.filter(({ length }) => length > 0),
      ),
    ];
  });
}

/** It throws a plain error for anything that `storeFields` would not have written. */
export function restoreFields(stored: unknown, depth = 0): InputField[] {
  if (!Array.isArray(stored) || depth > DEEPEST) throw new Error('a list of columns was expected');
  return stored.map((field: StoredField) => {
    if (field === null) return UNREAD;
    const [name, type] = field;
    if (type === 'unsupported') return { ...UNREAD, name: String(name) };
    const restored: InputType =
      typeof type === 'string' ? typeNamed(type) : { kind: 'struct', fields: restoreFields(type, depth + 1) };
    return { name: String(name), type: restored };
  });
}

/** The inverse of `typeName`, for the types that an input can have. */
function typeNamed(name: string): DataType {
  const forms: [RegExp, (...parts: string[]) => object | false][] = [
    [/^(null|boolean|string|binary)$/, (kind) => ({ kind })],
    [/^(u?)int(8|16|32|64)$/, (u, bits) => ({ kind: 'integer', bits: Number(bits), signed: u === '' })],
    [/^float(16|32|64)$/, (bits) => ({ kind: 'float', bits: Number(bits) })],
    [
      /^decimal(32|64|128|256)\(([1-9]\d?),(-?\d\d?)\)$/,
      (bits, precision, scale) =>
        Number(precision) <= DECIMAL_DIGITS[bits!]! && {
          kind: 'decimal',
          bits: Number(bits),
          precision: Number(precision),
          scale: Number(scale),
        },
    ],
    [/^binary\((\d{1,7})\)$/, (bytes) => ({ kind: 'fixedBinary', bytes: Number(bytes) })],
    [/^date\((day|ms)\)$/, (unit) => ({ kind: 'date', unit })],
    [/^(time|duration|timestamp)\((s|ms|us|ns)\)$/, (kind, unit) => ({ kind, unit: unit as TimeUnit })],
    [/^timestamp\((s|ms|us|ns), (.*)\)$/s, (unit, zone) => ({ kind: 'timestamp', unit, zone })],
  ];
  for (const [form, build] of forms) {
    const match = form.exec(name);
    const type = match && build(...match.slice(1));
    if (type) return type as DataType;
  }
  throw new Error(`there is no type ${name}`);
}
