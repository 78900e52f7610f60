import type { DataType } from '../../core/types.ts';
import type { Expression } from '../../sql/plan.ts';
import { fits, isNumeric, rangeOf } from '../../sql/typing/numbers.ts';
import { childrenOf, everyColumn } from '../../sql/walk.ts';
import { holdsBytes } from '../values/value.ts';

export function isConstant(expression: Expression): boolean {
  return everyColumn(expression, () => false);
}

const COMPARING = new Set('= <> < <= > >= between is_distinct_from in'.split(' '));
const CHOOSING = new Set('and or not is_null is_true coalesce'.split(' '));
const FLOAT_OPERATORS = new Set('+ - * / negate abs'.split(' '));

/** Whether it never fails, and takes less time to compute than a branch around it would. */
export function isCheap(expression: Expression): boolean {
  const operands = childrenOf(expression);
  if (!operands.every(isCheap)) return false;
  if (expression.kind === 'cast') return alwaysFits(expression.operand.type, expression.type);
  if (expression.kind !== 'call') return true;
  const { name, type } = expression;
  if (!COMPARING.has(name)) return CHOOSING.has(name) || (type.kind === 'float' && FLOAT_OPERATORS.has(name));
  const isAgainstText = (name === '=' || name === '<>') && operands[1]!.kind === 'literal';
  return operands.length <= 4 && (isAgainstText || !holdsBytes(operands[0]!.type));
}

function alwaysFits(from: DataType, to: DataType): boolean {
  if (to.kind === 'float') return to.bits === 64 && isNumeric(from);
  return from.kind === 'integer' && to.kind === 'integer' && rangeOf(from).every((end) => fits(end, to));
}
