export type TimeUnit = 's' | 'ms' | 'us' | 'ns';

/** What a value means, whichever way Arrow happens to lay it out. */
export type DataType =
  | { readonly kind: 'null' }
  | { readonly kind: 'boolean' }
  | { readonly kind: 'integer'; readonly bits: 8 | 16 | 32 | 64; readonly signed: boolean }
  | { readonly kind: 'float'; readonly bits: 16 | 32 | 64 }
  | {
      readonly kind: 'decimal';
      readonly bits: 32 | 64 | 128 | 256;
      readonly precision: number;
      readonly scale: number;
    }
  | { readonly kind: 'string' }
  | { readonly kind: 'binary' }
  | { readonly kind: 'fixedBinary'; readonly bytes: number }
  | { readonly kind: 'date'; readonly unit: 'day' | 'ms' }
  | { readonly kind: 'time'; readonly unit: TimeUnit }
  | { readonly kind: 'timestamp'; readonly unit: TimeUnit; readonly zone?: string }
  | { readonly kind: 'duration'; readonly unit: TimeUnit }
  /** Only ever the type of a literal. */
  | { readonly kind: 'interval' }
  /** Only ever the type of a result. */
  | { readonly kind: 'list'; readonly item: DataType };

export type TypeOf<Kind extends DataType['kind']> = Extract<DataType, { kind: Kind }>;

export const NULL: TypeOf<'null'> = { kind: 'null' };
export const BOOLEAN: TypeOf<'boolean'> = { kind: 'boolean' };
export const INT32: TypeOf<'integer'> = { kind: 'integer', bits: 32, signed: true };
export const INT64: TypeOf<'integer'> = { kind: 'integer', bits: 64, signed: true };
export const UINT64: TypeOf<'integer'> = { kind: 'integer', bits: 64, signed: false };
export const FLOAT64: TypeOf<'float'> = { kind: 'float', bits: 64 };
export const STRING: TypeOf<'string'> = { kind: 'string' };
export const BINARY: TypeOf<'binary'> = { kind: 'binary' };

export const TICKS_PER_SECOND: Readonly<Record<TimeUnit, bigint>> = {
  s: 1n,
  ms: 1_000n,
  us: 1_000_000n,
  ns: 1_000_000_000n,
};

/** Bytes per value in an Arrow values buffer, or undefined for a type that has no such buffer. */
export function byteWidth(type: DataType): number | undefined {
  switch (type.kind) {
    case 'integer':
    case 'float':
    case 'decimal':
      return type.bits / 8;
    case 'fixedBinary':
      return type.bytes;
    case 'date':
      return type.unit === 'day' ? 4 : 8;
    case 'time':
      return type.unit === 's' || type.unit === 'ms' ? 4 : 8;
    case 'timestamp':
    case 'duration':
      return 8;
    case 'null':
    case 'boolean':
    case 'string':
    case 'binary':
    case 'interval':
    case 'list':
      return undefined;
  }
}

/** The type as error messages and `swissagg schema` spell it. Equal types have equal names. */
export function typeName(type: DataType): string {
  switch (type.kind) {
    case 'integer':
      return `${type.signed ? 'int' : 'uint'}${type.bits}`;
    case 'float':
      return `float${type.bits}`;
    case 'decimal':
      return `decimal${type.bits}(${type.precision},${type.scale})`;
    case 'fixedBinary':
      return `binary(${type.bytes})`;
    case 'timestamp':
      return `timestamp(${type.unit}${type.zone === undefined ? '' : `, ${type.zone}`})`;
    case 'date':
    case 'time':
    case 'duration':
      return `${type.kind}(${type.unit})`;
    case 'list':
      return `list(${typeName(type.item)})`;
    case 'null':
    case 'boolean':
    case 'string':
    case 'binary':
    case 'interval':
      return type.kind;
  }
}

export function sameType(a: DataType, b: DataType): boolean {
  return typeName(a) === typeName(b);
}
