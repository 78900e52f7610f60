import { BOOLEAN, NULL, typeName } from '../../core/types.ts';
import type { Case, Expression } from '../plan.ts';
import { castTo } from './casts.ts';
import { commonType, unify } from './coercion.ts';
import { intervalOf } from './intervals.ts';
import { isUntyped, literal } from './literals.ts';
import { isNumeric } from './numbers.ts';
import { call, mismatch, type Rules, rule, shared } from './rule.ts';

const ANY = 'values of one type';

/** The expression as a Boolean. A number is true unless it is zero. */
export function asCondition(expression: Expression): Expression {
  const { type } = expression;
  if (isNumeric(type) || ['boolean', 'null', 'string'].includes(type.kind))
    return castTo(expression, BOOLEAN);
  throw mismatch(`A condition must be a Boolean, not ${typeName(type)}. Compare it with something.`);
}

export function typeCase(
  branches: Case['branches'],
  otherwise: Expression = literal(NULL, null),
): Expression {
  const results = alternatives([...branches.map(({ result }) => result), otherwise]);
  return {
    kind: 'case',
    type: results[0]!.type,
    branches: branches.map(({ when }, i) => ({ when: asCondition(when), result: results[i]! })),
    otherwise: results.at(-1)!,
  };
}

/** Values of which a row takes one. An interval becomes a duration, which cannot count months. */
function alternatives(args: readonly Expression[]): Expression[] {
  if (args.some((each) => intervalOf(each)?.months)) {
    throw mismatch('An interval of months or years cannot vary by row. Add it inside each branch instead.');
  }
  return unify(args);
}

function comparable(args: readonly Expression[]): Expression[] {
  if (args.some(({ type }) => type.kind === 'list')) throw mismatch('Lists cannot be compared.');
  return unify(args);
}

/** A test for equality also reads a string column as the type that it is compared with. */
function equatable(args: readonly Expression[]): Expression[] {
  const others = args.filter((each) => each.type.kind !== 'string' && !isUntyped(each));
  if (others.length === 0) return comparable(args);
  const type = commonType(others);
  return comparable(
    args.map((each) => (each.type.kind === 'string' && !isUntyped(each) ? castTo(each, type) : each)),
  );
}

function ofOneType(name: string, args: readonly Expression[]): Expression {
  return call(name, args[0]!.type, args);
}

export const LOGIC: Rules = {
  ...shared(
    '= <> is_distinct_from',
    rule(2, ANY, (name, ...args) => call(name, BOOLEAN, equatable(args))),
  ),
  ...shared(
    '< <= > >=',
    rule(2, ANY, (name, ...args) => call(name, BOOLEAN, comparable(args))),
  ),
  ...shared(
    'and or',
    rule([1, Infinity], 'conditions', (name, ...args) => call(name, BOOLEAN, args.map(asCondition))),
  ),
  ...shared(
    'greatest least',
    rule([1, Infinity], ANY, (name, ...args) => ofOneType(name, comparable(alternatives(args)))),
  ),
  not: rule(1, 'a condition', (name, value) => call(name, BOOLEAN, [asCondition(value)])),
  is_null: rule(1, 'a value', (name, value) => call(name, BOOLEAN, unify([value]))),
  in: rule([2, Infinity], ANY, (name, ...args) => call(name, BOOLEAN, equatable(args))),
  between: rule(3, ANY, (name, ...args) => call(name, BOOLEAN, comparable(args))),
  coalesce: rule([1, Infinity], ANY, (name, ...args) => ofOneType(name, alternatives(args))),
  // The first argument keeps its type, and is compared in the type of the second.
  nullif: rule(2, ANY, (name, value, other) => {
    const [converted, sentinel] = equatable([value, other]);
    return ofOneType(name, [isUntyped(value) ? converted! : unify([value])[0]!, sentinel!]);
  }),
  if: rule(3, `a condition and two ${ANY}`, (_, when, result, otherwise) =>
    typeCase([{ when, result }], otherwise),
  ),
};
