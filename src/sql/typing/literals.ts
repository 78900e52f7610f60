import { type DataType, FLOAT64, INT32, INT64, STRING, type TypeOf, UINT64 } from '../../core/types.ts';
import type { Expression, Literal } from '../plan.ts';
import { decimal, fits, MAX_PRECISION } from './numbers.ts';
import { invalid } from './rule.ts';

export function literal(type: DataType, value: Literal['value']): Literal {
  return { kind: 'literal', type, value };
}

export function stringLiteral(text: string): Literal {
  return literal(STRING, text.toWellFormed());
}

/** An integer or a decimal where one holds the digits, and a float otherwise or with an exponent. */
export function numberLiteral(text: string): Literal {
  const plain = text.replaceAll('_', '');
  const [, whole, fraction] = /^-?(\d*)(?:\.(\d*))?$/.exec(plain) ?? [];
  const digits = (whole ?? '') + (fraction ?? '');
  if (digits === '' || digits.length > MAX_PRECISION) {
    if (Number.isFinite(Number(plain))) return literal(FLOAT64, Number(plain));
    throw invalid(`The number ${text} does not fit a double. For infinity, write 'inf'::double.`);
  }
  const value = plain.startsWith('-') ? -BigInt(digits) : BigInt(digits);
  if (fraction !== undefined) return literal(decimal(digits.length, fraction.length), value);
  return integerLiteral(value);
}

export function integerLiteral(value: bigint): Literal {
  const types: TypeOf<'integer'>[] = [INT32, INT64, UINT64];
  return literal(types.find((type) => fits(value, type)) ?? decimal(MAX_PRECISION, 0), value);
}

export function textOf(expression: Expression | undefined): string | undefined {
  const isText = expression?.kind === 'literal' && typeof expression.value === 'string';
  return isText ? expression.value : undefined;
}

export function integerOf(expression: Expression | undefined): bigint | undefined {
  const isInteger = expression?.kind === 'literal' && expression.type.kind === 'integer';
  return isInteger && typeof expression.value === 'bigint' ? expression.value : undefined;
}

export function isNullLiteral(expression: Expression): boolean {
  return expression.type.kind === 'null' || (expression.kind === 'literal' && expression.value === null);
}

/** NULL and quoted text take their type from what stands beside them. */
export function isUntyped(expression: Expression): boolean {
  return expression.type.kind === 'null' || textOf(expression) !== undefined;
}
