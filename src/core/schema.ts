import type { DataType } from './types.ts';

/** A column of the input as a query sees it: dictionaries, run ends and extensions are looked through. */
export interface InputField {
  readonly name: string;
  readonly type: InputType;
}

export type InputType =
  | DataType
  | { readonly kind: 'struct'; readonly fields: readonly InputField[] }
  /** A type that queries cannot read. It is an error only if one tries. */
  | { readonly kind: 'unsupported'; readonly name: string };

/** A column's position in the schema, then its position in each struct on the way down. */
export type ColumnPath = readonly number[];

/** A column of a result. */
export interface Field {
  readonly name: string;
  readonly type: DataType;
}
