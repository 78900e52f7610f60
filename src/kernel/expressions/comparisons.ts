import { BOOLEAN } from '../../core/types.ts';
import type { Expression, Literal } from '../../sql/plan.ts';
import { textOf } from '../../sql/typing/literals.ts';
import { type I32, i32 } from '../../wasm/index.ts';
import { isEqual, isLess } from '../values/compare.ts';
import { anyOf, SqlValue } from '../values/value.ts';
import { evaluateCast } from './casts.ts';
import { connect, selectValue } from './logic.ts';
import { isAmong } from './membership.ts';
import { branchless, type Evaluate, type Operation, type Operations } from './operation.ts';
import { equalsText } from './text/search.ts';

/** `other` is the value of `expression`, which allows a quicker test if it is a literal. */
function equals(value: SqlValue, other: SqlValue, expression: Expression): I32 {
  if (isNumberLiteral(expression)) return value.float.eq(other.float);
  const text = textOf(expression);
  return text === undefined ? isEqual(value, other) : equalsText(value.bytes, text);
}

function compared(truth: I32, a: SqlValue, b: SqlValue): SqlValue {
  return new SqlValue(BOOLEAN, [truth], anyOf([a.isNull, b.isNull]));
}

function equalTo(value: SqlValue, expression: Expression, evaluate: Evaluate): SqlValue {
  const other = evaluate(expression);
  return compared(equals(value, other, expression), value, other);
}

/** `a` and `b` are the values of `left` and `right`. A literal that is not NaN spares the test for NaN. */
function isBelow(a: SqlValue, b: SqlValue, left?: Expression, right?: Expression): I32 {
  if (isNumberLiteral(right)) return a.float.lt(b.float);
  return isNumberLiteral(left) ? a.float.ge(b.float).not() : isLess(a, b);
}

function isNumberLiteral(expression: Expression | undefined): boolean {
  return (
    expression?.kind === 'literal' && typeof expression.value === 'number' && !Number.isNaN(expression.value)
  );
}

/** Up to this many constants are compared one by one. */
const SHORT_LIST = 4;

const isIn: Operation = ({ args: [operand, ...items] }, evaluate) => {
  const value = evaluate(operand!);
  const isKnown = (item: Expression): item is Literal => item.kind === 'literal' && item.value !== null;
  const constants = items.filter(isKnown);
  const isLong = constants.length > SHORT_LIST && value.type.kind !== 'boolean';
  return (isLong ? items.filter((item) => !isKnown(item)) : items).reduce(
    (found, item) => connect(true, found, equalTo(value, item, evaluate)),
    new SqlValue(BOOLEAN, [isLong ? isAmong(value, constants) : i32(0)], value.isNull),
  );
};

/** The argument that no other beats. Nulls lose to everything. */
function extreme(beats: (a: SqlValue, b: SqlValue) => I32): Operation {
  return ({ args }, evaluate) =>
    args.map(evaluate).reduce((best, next) => {
      const wins = anyOf([beats(next, best), best.isNull])!;
      const winner = selectValue(next.isNull ? wins.and(next.isNull.not()) : wins, next, best);
      return best.isNull && next.isNull ? winner : winner.withNull(undefined);
    });
}

export const COMPARISONS: Operations = {
  '=': branchless(({ args }, a, b) => equals(a, b, args[1]!)),
  '<>': branchless(({ args }, a, b) => equals(a, b, args[1]!).not()),
  '<': branchless(({ args }, a, b) => isBelow(a, b, args[0], args[1])),
  '>': branchless(({ args }, a, b) => isBelow(b, a, args[1], args[0])),
  '<=': branchless(({ args }, a, b) => isBelow(b, a, args[1], args[0]).not()),
  '>=': branchless(({ args }, a, b) => isBelow(a, b, args[0], args[1]).not()),
  between: ({ args }, evaluate) => {
    const [value, low, high] = args.map(evaluate) as [SqlValue, SqlValue, SqlValue];
    const tooLow = compared(isBelow(value, low, args[0], args[1]), value, low);
    const tooHigh = compared(isBelow(high, value, args[2], args[0]), high, value);
    const outside = connect(true, tooLow, tooHigh);
    return new SqlValue(BOOLEAN, [outside.boolean.not()], outside.isNull);
  },
  is_distinct_from: ({ args }, evaluate) => {
    const [a, b] = args.map(evaluate) as [SqlValue, SqlValue];
    const areNull = a.isNull && b.isNull && a.isNull.and(b.isNull);
    return new SqlValue(BOOLEAN, [anyOf([compared(isEqual(a, b), a, b).isTrue(), areNull])!.not()]);
  },
  in: isIn,
  nullif: ({ args }, evaluate) => {
    const [operand, sentinel] = args as [Expression, Expression];
    const value = evaluate(operand);
    const comparable = evaluateCast({ kind: 'cast', type: sentinel.type, operand, orNull: false }, value);
    return value.withNull(anyOf([value.isNull, equalTo(comparable, sentinel, evaluate).isTrue()]));
  },
  greatest: extreme((a, b) => isLess(b, a)),
  least: extreme(isLess),
};
