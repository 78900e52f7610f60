import { type DataType, typeName } from '../../core/types.ts';
import { coerce, F64, I32, I64, i32, type Kind, type Value, variable, when } from '../../wasm/index.ts';

/** A string or a binary. At least `SLACK` readable bytes follow it, even when it is empty. */
export interface Bytes {
  readonly address: I32;
  readonly length: I32;
}

/** The registers that hold a value of a type. */
export function partsOf(type: DataType): readonly Kind[] {
  switch (type.kind) {
    case 'null':
      return [];
    case 'boolean':
      return [I32];
    case 'float':
      return [F64];
    case 'integer':
    case 'date':
    case 'time':
    case 'timestamp':
    case 'duration':
      return [I64];
    case 'decimal':
      return Array.from({ length: Math.ceil(type.bits / 64) }, () => I64);
    case 'string':
    case 'binary':
    case 'fixedBinary':
    case 'list':
      return [I32, I32];
    case 'interval':
      throw new Error('An interval is folded into the code that uses it');
  }
}

export function holdsBytes(type: DataType): boolean {
  return type.kind === 'string' || type.kind === 'binary' || type.kind === 'fixedBinary';
}

/**
 * A nullable SQL value in generated code. Under a null the parts are arbitrary, but bytes are still safe
 * to read.
 */
export class SqlValue {
  readonly type: DataType;
  readonly parts: readonly Value[];
  /** Absent when the value is known never to be null. */
  readonly isNull: I32 | undefined;

  constructor(type: DataType, parts: readonly Value[], isNull?: I32) {
    this.type = type;
    this.parts = partsOf(type).map((kind, i) => coerce(kind, parts[i]!));
    this.isNull = isNull;
  }

  static ofBytes(type: DataType, { address, length }: Bytes, isNull?: I32): SqlValue {
    return new SqlValue(type, [address, length], isNull);
  }

  /** Zero, false or empty. */
  static zero(type: DataType, isNull?: I32): SqlValue {
    return new SqlValue(
      type,
      partsOf(type).map((kind) => coerce(kind, 0)),
      isNull,
    );
  }

  static null(type: DataType): SqlValue {
    return SqlValue.zero(type, i32(1));
  }

  withNull(isNull: I32 | undefined): SqlValue {
    return new SqlValue(this.type, this.parts, isNull);
  }

  /** 0 or 1. */
  get boolean(): I32 {
    return this.part(I32, 0);
  }

  /** An integer of any width, a date or time in its unit, or the low word of an unscaled decimal. */
  get integer(): I64 {
    return this.part(I64, 0);
  }

  /** A float of any width, widened exactly. */
  get float(): F64 {
    return this.part(F64, 0);
  }

  /** An unscaled decimal in two's complement, the low word first. */
  get words(): I64[] {
    return this.parts.map((_, i) => this.part(I64, i));
  }

  /** For a list, `length` counts its items, which lie at `address` as `listItem` reads them. */
  get bytes(): Bytes {
    return { address: this.part(I32, 0), length: this.part(I32, 1) };
  }

  /** True, and not null: what WHERE, FILTER and CASE ask. */
  isTrue(): I32 {
    return this.isNull === undefined ? this.boolean : this.boolean.and(this.isNull.not());
  }

  private part<T extends Value>(kind: Kind<T>, index: number): T {
    const part = this.parts[index];
    if (!(part instanceof kind)) throw new TypeError(`A ${typeName(this.type)} has no ${kind.type} part`);
    return part;
  }
}

/** Whether any of the conditions holds, or undefined if none is there to hold. */
export function anyOf(conditions: readonly (I32 | undefined)[]): I32 | undefined {
  return conditions.reduce((a, b) => (a && b ? a.or(b) : (a ?? b)), undefined);
}

export function unless(condition: I32 | undefined, write: () => void): void {
  if (condition === undefined) write();
  else when(condition.not(), write);
}

/** Carries a value out of the branches that compute it. It is nullable only if some assignment is. */
export class SqlVariable {
  private readonly type: DataType;
  private readonly parts;
  private readonly isNull = variable(i32(0));
  private nullable = false;

  constructor(initial: SqlValue) {
    this.type = initial.type;
    this.parts = initial.parts.map((part) => variable(part));
    this.setNull(initial.isNull);
  }

  get(): SqlValue {
    return new SqlValue(
      this.type,
      this.parts.map((part) => part.get()),
      this.nullable ? this.isNull.get() : undefined,
    );
  }

  set(value: SqlValue): void {
    for (const [i, part] of this.parts.entries()) part.set(value.parts[i]!);
    this.setNull(value.isNull);
  }

  private setNull(isNull: I32 | undefined): void {
    this.nullable ||= isNull !== undefined;
    this.isNull.set(isNull ?? 0);
  }
}

/** Null if `isNull` holds, and otherwise what `compute` gives, which then may fail or follow pointers. */
export function unlessNull(type: DataType, isNull: I32 | undefined, compute: () => SqlValue): SqlValue {
  if (isNull === undefined) return compute();
  const result = new SqlVariable(SqlValue.null(type));
  unless(isNull, () => result.set(compute()));
  return result.get();
}

/** Whatever lies under a null must not tell two nulls apart. */
export function zeroUnderNull(value: SqlValue): SqlValue {
  const { type, isNull } = value;
  if (isNull === undefined) return value;
  if (holdsBytes(type) || type.kind === 'list') {
    const { address, length } = value.bytes;
    return SqlValue.ofBytes(type, { address, length: isNull.select(i32(0), length) }, isNull);
  }
  const zero = SqlValue.zero(type);
  return new SqlValue(
    type,
    value.parts.map((part, i) => isNull.select(zero.parts[i]!, part)),
    isNull,
  );
}
