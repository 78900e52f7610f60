import { type ErrorCode, SwissaggError } from '../../core/errors.ts';
import type { ColumnPath, InputField } from '../../core/schema.ts';
import { BOOLEAN, type DataType, sameType, typeName } from '../../core/types.ts';
import { show } from '../../sql/binding/input.ts';
import type { Expression, Plan, PlanColumn } from '../../sql/plan.ts';
import { isDated, isTemporal, zoneOf } from '../../sql/typing/clock.ts';
import { literal, stringLiteral } from '../../sql/typing/literals.ts';
import { asDecimal, decimal, isExact, isNumeric, MAX_PRECISION } from '../../sql/typing/numbers.ts';
import { replaceColumns } from '../../sql/walk.ts';

/** A plan that reads another input than the one that it was bound to. */
export interface Conformed {
  readonly plan: Plan;
  /** For each column of the original plan, its value in its original type. */
  readonly values: readonly Expression[];
}

/**
 * Makes a plan that was bound to `expected` read `found`. Columns are matched by name, and each value is
 * converted, or refused if that would change it. `parsesText` lets strings stand for numbers and times.
 */
export function conform(
  plan: Plan,
  expected: readonly InputField[],
  found: readonly InputField[],
  parsesText = false,
): Conformed {
  const columns = plan.columns.map((column) => locate(column, expected, found));
  const twice = columns.findIndex(({ path }, i) =>
    columns.some((other, j) => j < i && `${other.path}` === `${path}`),
  );
  if (twice >= 0) throw missing(plan.columns[twice]!.name);
  const values = plan.columns.map((wanted, index) => {
    const value: Expression = { kind: 'column', type: columns[index]!.type, index };
    return converted(parsesText ? parsed(value, wanted) : value, wanted);
  });
  const rewrite = (expression: Expression): Expression =>
    replaceColumns(expression, ({ index }) => values[index]!);
  const aggregates = plan.aggregates.map((aggregate) => ({
    ...aggregate,
    args: aggregate.args.map(rewrite),
    filter: aggregate.filter && rewrite(aggregate.filter),
  }));
  const filter = plan.filter && rewrite(plan.filter);
  return { plan: { ...plan, columns, filter, keys: plan.keys.map(rewrite), aggregates }, values };
}

/** The column's name, then its name in each struct on the way down. */
export function namesAlong(fields: readonly InputField[], [position, ...within]: ColumnPath): string[] {
  const { name, type } = fields[position!]!;
  return type.kind === 'struct' ? [name, ...namesAlong(type.fields, within)] : [name];
}

function locate(
  wanted: PlanColumn,
  expected: readonly InputField[],
  found: readonly InputField[],
): PlanColumn {
  let type: InputField['type'] = { kind: 'struct', fields: found };
  const path: number[] = [];
  for (const [depth, name] of namesAlong(expected, wanted.path).entries()) {
    const fields: readonly InputField[] = type.kind === 'struct' ? type.fields : [];
    const position = positionOf(name, wanted.path[depth]!, fields);
    if (position === undefined) throw missing(wanted.name);
    path.push(position);
    type = fields[position]!.type;
  }
  if (type.kind === 'struct' || type.kind === 'unsupported') {
    throw new SwissaggError('type_mismatch', conflict(wanted, type.kind === 'struct' ? 'struct' : type.name));
  }
  return { name: wanted.name, path, type };
}

/** As in a query: the exact name, else the only one that differs in case alone. Namesakes keep their places. */
function positionOf(name: string, former: number, fields: readonly InputField[]): number | undefined {
  if (fields[former]?.name === name) return former;
  const alike = [...fields.keys()].filter((i) => fields[i]!.name.toLowerCase() === name.toLowerCase());
  const exact = alike.filter((i) => fields[i]!.name === name);
  const matches = exact.length > 0 ? exact : alike;
  if (matches.length < 2) return matches[0];
  throw new SwissaggError(
    'invalid_query',
    `The input has several columns ${show([name])}. Rename all but one.`,
  );
}

/** A conversion has lost nothing if converting back gives the same value. */
function converted(value: Expression, wanted: PlanColumn): Expression {
  const { type } = wanted;
  if (sameType(value.type, type)) return value;
  if (value.type.kind === 'null') return tryCast(value, type);
  if (!isAkin(value.type, type)) {
    // Writers guess the type of a column that holds only nulls.
    const detail = conflict(wanted, typeName(value.type));
    return refusing(test('not', test('is_null', value)), 'type_mismatch', detail, literal(type, null));
  }
  const result = tryCast(value, type);
  const detail = `The column ${show([wanted.name])} has a value that ${typeName(type)} cannot hold exactly. Cast it first, or aggregate under a schema with a wider type.`;
  return refusing(
    test('is_distinct_from', tryCast(result, value.type), value),
    'invalid_value',
    detail,
    result,
  );
}

/** Whether values of type `b` can mean the same as those of `a`. A wall clock never means an instant. */
function isAkin(a: DataType, b: DataType): boolean {
  // Kernels compute with a half float as a single, so they cannot tell what it would lose.
  if (b.kind === 'float' && b.bits === 16) return false;
  const isBinary = ({ kind }: DataType): boolean => kind === 'binary' || kind === 'fixedBinary';
  if (isDated(a) && isDated(b)) return (zoneOf(a) === undefined) === (zoneOf(b) === undefined);
  return (
    (isNumeric(a) && isNumeric(b)) || (isBinary(a) && isBinary(b)) || (isTemporal(a) && a.kind === b.kind)
  );
}

function parsed(value: Expression, { name, type }: PlanColumn): Expression {
  if (value.type.kind !== 'string' || ['null', 'string', 'binary', 'duration'].includes(type.kind))
    return value;
  const result = tryCast(value, withAllDigits(type));
  const detail = `The column ${show([name])} has text that is not a valid ${typeName(type)}.`;
  return refusing(
    test('<>', test('is_null', result), test('is_null', value)),
    'invalid_value',
    detail,
    result,
  );
}

/** A cast from text rounds, so it must keep the digits that would show a loss. */
function withAllDigits(type: DataType): DataType {
  if (!isExact(type)) return type;
  const { precision, scale } = asDecimal(type);
  return precision < MAX_PRECISION && scale >= 0
    ? decimal(MAX_PRECISION, MAX_PRECISION - precision + scale)
    : type;
}

function tryCast(operand: Expression, type: DataType): Expression {
  return { kind: 'cast', type, operand, orNull: true };
}

function test(name: string, ...args: Expression[]): Expression {
  return { kind: 'call', type: BOOLEAN, name, args };
}

function refusing(when: Expression, code: ErrorCode, detail: string, otherwise: Expression): Expression {
  const { type } = otherwise;
  const result: Expression = { kind: 'call', type, name: 'refuse', args: [code, detail].map(stringLiteral) };
  return { kind: 'case', type, branches: [{ when, result }], otherwise };
}

function conflict({ name, type }: PlanColumn, found: string): string {
  return `The column ${show([name])} has the type ${found}, and must be ${typeName(type)}. Cast it first.`;
}

function missing(name: string): SwissaggError {
  return new SwissaggError(
    'unknown_column',
    `The input lacks the column ${show([name])}. Add it, with nulls if need be.`,
  );
}
