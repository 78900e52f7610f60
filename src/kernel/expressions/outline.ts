import type { Call, Column, Expression } from '../../sql/plan.ts';
import { childrenOf, mapChildren, subexpressions } from '../../sql/walk.ts';
import { I32, i32, kindOf, routine, type Value } from '../../wasm/index.ts';
import { partsOf, SqlValue } from '../values/value.ts';
import type { Evaluate } from './operation.ts';

// V8's time to compile a function grows faster than its size, so a large expression becomes many routines.

const LARGEST_INLINE = 128;
const MOST_OPERANDS = 32;
/** A routine has at most 1,000 parameters, and a column needs up to five. */
const MOST_COLUMNS = 200;
const ASSOCIATIVE = new Set('and or coalesce greatest least || concat'.split(' '));

/** The same expression, with parts of a bounded size wrapped in calls of `outlined`. */
export function withOutlines(expression: Expression): Expression {
  if (sizeOf(expression) <= LARGEST_INLINE) return expression;
  return mapChildren(regrouped(expression), (operand) => {
    const part = withOutlines(operand);
    const isWorthIt = sizeOf(part) > LARGEST_INLINE / MOST_OPERANDS && columnsOf(part).length <= MOST_COLUMNS;
    return isWorthIt ? { kind: 'call', type: part.type, name: 'outlined', args: [part] } : part;
  });
}

function sizeOf(expression: Expression): number {
  if (expression.kind === 'literal') return 0;
  if (expression.kind === 'call' && expression.name === 'outlined') return 1;
  const operands = childrenOf(expression);
  // The constants of IN are a table, but elsewhere each takes code.
  const own = expression.kind === 'call' && expression.name === 'in' ? 1 : Math.max(1, operands.length - 1);
  return operands.reduce((size, operand) => size + sizeOf(operand), own);
}

/** Splits a long list of operands or branches into groups. */
function regrouped(expression: Expression): Expression {
  if (expression.kind === 'case' && expression.branches.length > MOST_OPERANDS) {
    const { branches } = expression;
    const otherwise = { ...expression, branches: branches.slice(MOST_OPERANDS) };
    return { ...expression, branches: branches.slice(0, MOST_OPERANDS), otherwise };
  }
  if (expression.kind !== 'call' || expression.args.length <= MOST_OPERANDS + 1) return expression;
  const { name, args } = expression;
  if (ASSOCIATIVE.has(name))
    return { ...expression, args: groupsOf(args).map((group) => ({ ...expression, args: group })) };
  const lists = groupsOf(args.slice(1)).map((items) => ({ ...expression, args: [args[0]!, ...items] }));
  return args.slice(1).every(({ kind }) => kind === 'literal')
    ? expression
    : { ...expression, name: 'or', args: lists };
}

function groupsOf(items: readonly Expression[]): Expression[][] {
  const size = Math.max(MOST_OPERANDS, Math.ceil(items.length / MOST_OPERANDS));
  return Array.from({ length: Math.ceil(items.length / size) }, (_, i) =>
    items.slice(i * size, (i + 1) * size),
  );
}

function columnsOf(expression: Expression): Column[] {
  const columns = subexpressions(expression).filter((part) => part.kind === 'column');
  return [...new Map(columns.map((column) => [column.index, column])).values()];
}

/** Emits a routine for the call's argument, and calls it with the columns that the argument reads. */
export function outlined(
  { type, args: [body] }: Call,
  evaluate: Evaluate,
  evaluateWith: (expression: Expression, column: (index: number) => SqlValue) => SqlValue,
): SqlValue {
  const columns = columnsOf(body!).map((column) => ({ index: column.index, value: evaluate(column) }));
  const inputs = columns.flatMap(({ value }) => [...value.parts, ...(value.isNull ? [value.isNull] : [])]);
  let isNullable = false;
  const call = routine(
    'expression',
    inputs.map(kindOf),
    [I32, ...partsOf(type)],
    (...parameters: Value[]) => {
      const received = new Map(
        columns.map(({ index, value }) => {
          const parts = parameters.splice(0, value.parts.length);
          return [index, new SqlValue(value.type, parts, value.isNull && (parameters.shift() as I32))];
        }),
      );
      const { parts, isNull } = evaluateWith(body!, (index) => received.get(index)!);
      isNullable = isNull !== undefined;
      return [isNull ?? i32(0), ...parts] as [I32, ...Value[]];
    },
  );
  const [isNull, ...parts] = [call(...inputs)].flat();
  return new SqlValue(type, parts, isNullable ? (isNull as I32) : undefined);
}
