import { SwissaggError } from './errors.ts';
import { badValue } from './query.ts';

/** Each column's name, with its type in SQL. */
export type Schema = Readonly<Record<string, string>>;

export interface Definition {
  readonly sql: string;
  /** Without it, the first append fixes the types. */
  readonly schema?: Schema;
}

export interface Size {
  /** Of input, before any filter. */
  readonly rows: number;
  /** Before HAVING and LIMIT. */
  readonly groups: number;
  /** Of its stored states. */
  readonly bytes: number;
}

export interface Description extends Definition, Size {
  readonly name: string;
}

export interface Appended {
  readonly rows: number;
  /** Its idempotency key had been seen, so nothing has changed. */
  readonly repeated: boolean;
}

/** Safe as it is in a URL, a file name and a shell. */
export const NAME = /^[a-z\d][\w.-]{0,127}$/i;

export function checkName(name: string): string {
  if (NAME.test(name)) return name;
  throw badValue('A name', String(name).slice(0, 200), 'a letter or digit, then up to 127 of those or _ . -');
}

export function checkKey(key: string): string {
  if (/^[\x20-\x7e]{1,255}$/.test(key)) return key;
  throw badValue('Idempotency-Key', String(key).slice(0, 300), 'from 1 to 255 printable ASCII characters');
}

export function notFound(name: string): SwissaggError {
  return new SwissaggError(
    'not_found',
    `There is no aggregation ${name}. Create it with PUT /v1/aggregations/{name}.`,
  );
}
