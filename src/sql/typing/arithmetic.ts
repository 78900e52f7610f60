import { BOOLEAN, type DataType, FLOAT64, INT64, sameType, UINT64 } from '../../core/types.ts';
import type { Expression } from '../plan.ts';
import { castTo } from './casts.ts';
import { allPresent, argument, commonType } from './coercion.ts';
import { intervalOf, scaledInterval } from './intervals.ts';
import { integerLiteral, integerOf, isNullLiteral, isUntyped, literal } from './literals.ts';
import {
  asDecimal,
  decimal,
  type ExactType,
  FLOAT32,
  isNumeric,
  MAX_PRECISION,
  WORD_PRECISION,
} from './numbers.ts';
import { call, invalid, mismatch, type Rule, type Rules, rule, shared } from './rule.ts';
import { temporalArithmetic } from './temporal.ts';

/** The type in which numbers of this type are computed. */
function computed(type: DataType): DataType {
  if (type.kind === 'float') return type.bits === 64 ? type : FLOAT32;
  if (type.kind === 'decimal') return asDecimal(type);
  return sameType(type, UINT64) ? type : INT64;
}

function binary(name: string, left: Expression, right: Expression): Expression | undefined {
  const args = [left, right];
  if (!args.every((each) => isNumeric(each.type) || isUntyped(each)))
    return temporalArithmetic(name, left, right);
  const common = commonType(args);
  if (common.kind === 'string') return undefined;
  const inType = (type: DataType): Expression => call(name, type, [castTo(left, type), castTo(right, type)]);
  if (common.kind === 'float') return inType(computed(common));
  const hasDecimal = args.some(({ type }) => type.kind === 'decimal');
  const isHuge = (type: DataType): boolean => sameType(type, decimal(MAX_PRECISION, 0));
  if (name === '/' || (name === '//' && hasDecimal && !isHuge(common))) return inType(FLOAT64);
  if (common.kind !== 'decimal') return inType(computed(common));
  // No 64-bit type holds both a uint64 and a signed integer.
  if (!hasDecimal) return inType(decimal(MAX_PRECISION, 0));
  if (name === '*')
    return decimalProduct(args.map((each) => (isUntyped(each) ? castTo(each, common) : each)));
  const { precision, scale } = asDecimal(common);
  const operands = args.map((each) => castTo(each, decimal(precision, scale)));
  return call(name, decimal(precision + (name === '+' || name === '-' ? 1 : 0), scale), operands);
}

function decimalProduct(args: readonly Expression[]): Expression {
  const [left, right] = args.map(({ type }) => asDecimal(type as ExactType));
  const scale = left!.scale + right!.scale;
  if (scale > MAX_PRECISION) {
    throw mismatch(
      `The product needs ${scale} decimal places, and ${MAX_PRECISION} is the most. Cast to double.`,
    );
  }
  const staysInWord = Math.max(left!.precision, right!.precision, scale + 1) <= WORD_PRECISION;
  const precision = Math.min(
    left!.precision + right!.precision,
    staysInWord ? WORD_PRECISION : MAX_PRECISION,
  );
  return call('*', decimal(precision, scale), [castTo(args[0]!, left!), castTo(args[1]!, right!)]);
}

function asComputed(value: Expression): Expression | undefined {
  return argument(value, value.type.kind === 'string' ? FLOAT64 : computed(value.type), isNumeric);
}

function signed(name: string, value: Expression): Expression | undefined {
  const [interval, integer] = [intervalOf(value), integerOf(value)];
  if (name === 'negate' && interval !== undefined) return scaledInterval(interval, -1n);
  if (name === 'negate' && integer !== undefined) return integerLiteral(-integer);
  const operand = value.type.kind === 'duration' ? value : asComputed(value);
  return operand && call(name, operand.type, [operand]);
}

/** Every rounding is planned with a constant or computed number of decimal places. */
function rounding(
  name: string,
  value: Expression,
  places: Expression = integerLiteral(0n),
): Expression | undefined {
  const isToWhole = name === 'floor' || name === 'ceil';
  const operand = isToWhole && value.type.kind === 'integer' ? castTo(value, FLOAT64) : asComputed(value);
  const digits = argument(places, INT64);
  if (operand === undefined || digits === undefined) return undefined;
  const { type } = operand;
  if (isNullLiteral(digits)) return literal(type, null);
  if (type.kind === 'float') return call(name, type, [operand, digits]);
  const count = integerOf(digits);
  if (count === undefined) throw invalid(`${name} of an exact number needs a constant number of places.`);
  if (type.kind !== 'decimal') return count >= 0n ? operand : call(name, type, [operand, digits]);
  if (count >= type.scale) return operand;
  const precision = type.precision + (type.scale === 0 ? 1 : 0);
  return call(name, decimal(precision, Math.max(Number(count), 0)), [operand, digits]);
}

function onDoubles(arity: number, result: DataType = FLOAT64): Rule {
  return rule(arity, arity === 1 ? 'a number' : 'numbers', (name, ...args) => {
    const operands = args.map((each) => argument(each, FLOAT64, isNumeric));
    return allPresent(operands) ? call(name, result, operands) : undefined;
  });
}

function logarithm(_: string, first: Expression, second?: Expression): Expression | undefined {
  const [base, value] = [first, second ?? first].map((each) => onDoubles(1).type('log10', each));
  return second === undefined ? value : value && base && binary('/', value, base);
}

function scaledBy(factor: number): Rule {
  return rule(1, 'a number', (_, value) => onDoubles(2).type('*', value, literal(FLOAT64, factor)));
}

export const ARITHMETIC: Rules = {
  ...shared('+ -', rule(2, 'numbers, or a date or time and an interval', binary)),
  ...shared('* / // %', rule(2, 'numbers', binary)),
  ...shared('negate abs', rule(1, 'a number', signed)),
  ...shared('round trunc', rule([1, 2], 'a number and a whole number of places', rounding)),
  ...shared('floor ceil', rule(1, 'a number', rounding)),
  ...shared('sqrt cbrt exp ln log10 log2 sin cos tan asin acos atan', onDoubles(1)),
  ...shared('pow atan2', onDoubles(2)),
  ...shared('isnan isinf isfinite', onDoubles(1, BOOLEAN)),
  sign: onDoubles(1, { kind: 'integer', bits: 8, signed: true }),
  log: rule([1, 2], 'a number, or a base and a number', logarithm),
  pi: rule(0, 'no arguments', () => literal(FLOAT64, Math.PI)),
  degrees: scaledBy(180 / Math.PI),
  radians: scaledBy(Math.PI / 180),
};
