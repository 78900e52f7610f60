import type { DataType } from '../../../core/types.ts';
import { integerOf } from '../../../sql/typing/literals.ts';
import { choose, F64, type I32, type I64, i64, type Value } from '../../../wasm/index.ts';
import { hostFunction } from '../../runtime/host.ts';
import { Int128 } from '../../values/int128.ts';
import { SqlValue } from '../../values/value.ts';
import { selectValue } from '../logic.ts';
import {
  branchless,
  type Operation,
  type Operations,
  overflow,
  type Problem,
  type Site,
} from '../operation.ts';
import {
  addDecimals,
  type DecimalOperator,
  divideDecimals,
  multiplyDecimals,
  subtractDecimals,
} from './decimals.ts';
import { widened } from './exact.ts';
import {
  type Checked,
  checkedAdd,
  checkedMultiply,
  checkedSubtract,
  INT64_MIN,
  isOutside,
} from './integers.ts';

const DIVISION_BY_ZERO: Problem = {
  code: 'invalid_value',
  detail: 'Division by zero. For null instead, divide by nullif(x, 0).',
};

/** Float32 operations are done in doubles, whose results round to the same values. */
export function roundedTo(type: DataType, value: F64): F64 {
  return type.kind === 'float' && type.bits < 64 ? value.float32Bits().asFloat32() : value;
}

function isSigned(type: DataType): boolean {
  return type.kind !== 'integer' || type.signed;
}

/** Whether an operand was widened from 32 bits or is as small, so that no signed result can overflow. */
function isSmall({ args }: Site): boolean {
  return args.every((each) => {
    const { type } = each.kind === 'cast' ? each.operand : each;
    const constant = integerOf(each);
    if (constant !== undefined) return BigInt.asIntN(32, constant) === constant;
    return type.kind === 'integer' && type.bits <= (type.signed ? 32 : 16);
  });
}

type Binary = (site: Site, a: SqlValue, b: SqlValue) => readonly Value[];

function operator(
  onFloats: 'add' | 'sub' | 'mul',
  onIntegers: (a: I64, b: I64, signed: boolean) => Checked<I64>,
  onDecimals: DecimalOperator,
): Binary {
  return (site, a, b) => {
    const { name, type, reject } = site;
    const overflows = (condition: I32): void => reject(condition, overflow(name, type));
    if (type.kind === 'float') return [roundedTo(type, a.float[onFloats](b.float))];
    if (type.kind === 'decimal') return onDecimals(widened(a), widened(b), type, overflows).words;
    const [result, wraps] = onIntegers(a.integer, b.integer, isSigned(type));
    if (!isSigned(type) || !isSmall(site)) overflows(wraps);
    if (type.kind === 'date') overflows(isOutside(result, -(2n ** 31n), 2n ** 31n - 1n));
    return [result];
  };
}

const subtract = operator('sub', checkedSubtract, subtractDecimals);

function division(part: 'div' | 'rem'): Operation {
  return branchless(({ name, type, args, reject }, a, b) => {
    if (type.kind === 'float') {
      if (part === 'rem') return floatRemainder(a.float, b.float);
      reject(b.float.eq(0), DIVISION_BY_ZERO);
      return roundedTo(type, a.float.div(b.float));
    }
    const operation = isSigned(type) ? part : (`${part}U` as const);
    const constant = integerOf(args[1]) ?? 0n;
    if (constant > 0n) return a.integer[operation](constant);
    const isZero = widened(b).isZero();
    reject(isZero, DIVISION_BY_ZERO);
    if (type.kind === 'decimal') {
      return divideDecimals(widened(a), Int128.select(isZero, Int128.constant(1n), widened(b)), part).words;
    }
    const wraps = operation === 'div' ? a.integer.eq(INT64_MIN).and(b.integer.eq(-1)) : undefined;
    if (wraps !== undefined) reject(wraps, overflow(name, type));
    return a.integer[operation](isZero.or(wraps ?? 0).select(i64(1), b.integer));
  });
}

const hostRemainder = hostFunction('remainder', [F64, F64], [F64], (_, a, b) => a % b);

/** With a whole divisor, the dividend's whole part and its fraction can be taken apart exactly. */
function floatRemainder(a: F64, b: F64): F64 {
  const divisor = b.toI64();
  const isWhole = divisor.toF64().eq(b).and(divisor.gt(0));
  return choose(
    F64,
    isWhole.and(a.abs().lt(2 ** 53)),
    () => a.toI64().rem(divisor).toF64().add(a.sub(a.trunc())).copysign(a),
    () => hostRemainder(a, b),
  );
}

function negate(site: Site, value: SqlValue): readonly Value[] {
  return site.type.kind === 'float' ? [value.float.neg()] : subtract(site, SqlValue.zero(site.type), value);
}

export const ARITHMETIC: Operations = {
  '+': branchless(operator('add', checkedAdd, addDecimals)),
  '-': branchless(subtract),
  '*': branchless(operator('mul', checkedMultiply, multiplyDecimals)),
  '/': branchless(({ type }, a, b) => roundedTo(type, a.float.div(b.float))),
  '//': division('div'),
  '%': division('rem'),
  negate: branchless(negate),
  abs: branchless((site, value) => {
    if (site.type.kind === 'float') return value.float.abs();
    if (!isSigned(site.type)) return value.parts;
    return selectValue(value.words.at(-1)!.lt(0), new SqlValue(site.type, negate(site, value)), value).parts;
  }),
};
