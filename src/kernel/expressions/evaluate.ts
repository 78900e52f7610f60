import type { Expression } from '../../sql/plan.ts';
import { i32, onEntry, variable, when } from '../../wasm/index.ts';
import { holdsBytes, SqlValue, SqlVariable } from '../values/value.ts';
import { evaluateCast } from './casts.ts';
import { COMPARISONS } from './comparisons.ts';
import { literalValue } from './literals.ts';
import { evaluateCase, LOGIC } from './logic.ts';
import { ARITHMETIC } from './numbers/arithmetic.ts';
import { MATH } from './numbers/math.ts';
import { ROUNDING } from './numbers/rounding.ts';
import type { Evaluate, Operations } from './operation.ts';
import { outlined, withOutlines } from './outline.ts';
import { REGEX } from './regex/functions.ts';
import { TEXT } from './text/functions.ts';
import { TIME } from './time/functions.ts';
import { isConstant } from './traits.ts';

/** Emits the code that reads a column of the current row or group. It may be called from any block. */
export type ColumnReader = (index: number) => SqlValue;

const OPERATIONS: Operations = {
  ...LOGIC,
  ...COMPARISONS,
  ...ARITHMETIC,
  ...ROUNDING,
  ...MATH,
  ...TEXT,
  ...REGEX,
  ...TIME,
  outlined: (call, operand) => outlined(call, operand, evaluateInline),
};

/** Emits the code that computes an expression. The result has no null flag if it can never be null. */
export function evaluate(expression: Expression, column: ColumnReader): SqlValue {
  return evaluateInline(withOutlines(expression), column);
}

function evaluateInline(expression: Expression, column: ColumnReader): SqlValue {
  if (expression.kind === 'column') return column(expression.index);
  if (expression.kind === 'literal') return literalValue(expression);
  // Strings are left out because they do not outlast the scratch memory.
  if (isConstant(expression) && !holdsBytes(expression.type)) return once(expression);
  return compute(expression, (operand) => evaluateInline(operand, column));
}

/** The condition with false for null. Its later parts raise no error on a row that a null has ruled out. */
export function asFilter(condition: Expression): Expression {
  return { kind: 'call', type: condition.type, name: 'is_true', args: [condition] };
}

function compute(expression: Expression, operand: Evaluate): SqlValue {
  switch (expression.kind) {
    case 'call':
      return OPERATIONS[expression.name]!(expression, operand);
    case 'cast':
      return evaluateCast(expression, operand(expression.operand));
    case 'case':
      return evaluateCase(expression, operand);
    case 'column':
    case 'literal':
      return operand(expression);
  }
}

/** Computes a constant at the first row that needs it, since it may fail. */
function once(expression: Expression): SqlValue {
  const inPlace: Evaluate = (each) => (each.kind === 'literal' ? literalValue(each) : compute(each, inPlace));
  const isKnown = onEntry(Symbol(), () => variable(i32(0)));
  const result = onEntry(Symbol(), () => new SqlVariable(SqlValue.zero(expression.type)));
  when(isKnown.get().not(), () => {
    result.set(inPlace(expression));
    isKnown.set(1);
  });
  return result.get();
}
