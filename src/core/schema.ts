import { type DataType, typeName } from './types.ts';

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

/** A column of the input, as `/v1/schema` and `swissagg schema` describe it. */
export interface ColumnSummary {
  /** The path, with dots. */
  readonly name: string;
  /** The column's name, then its name in each struct on the way down. */
  readonly path: readonly string[];
  readonly type: string;
  /** Whether a query can read it. */
  readonly readable: boolean;
}

/** A struct's fields are columns too. */
export function summarize(fields: readonly InputField[], parents: readonly string[] = []): ColumnSummary[] {
  return fields.flatMap(({ name, type }) => {
    const path = [...parents, name];
    if (type.kind === 'struct') return summarize(type.fields, path);
    const readable = type.kind !== 'unsupported';
    return { name: path.join('.'), path, type: readable ? typeName(type) : type.name, readable };
  });
}
