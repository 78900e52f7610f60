import type { TypeOf } from '../../../core/types.ts';
import { MAX_PRECISION, powerOfTen, WORD_PRECISION } from '../../../sql/typing/numbers.ts';
import { type F64, type I32, when } from '../../../wasm/index.ts';
import { Int128 } from '../../values/int128.ts';
import { chooseWide, isNarrow } from './exact.ts';
import { checkedAdd, checkedSubtract, isOutside } from './integers.ts';

/** Arithmetic on unscaled values. It reports to `overflows` a result that is too large for `type`. */
export type DecimalOperator = (
  a: Int128,
  b: Int128,
  type: TypeOf<'decimal'>,
  overflows: (condition: I32) => void,
) => Int128;

const WIDE_LIMIT = powerOfTen(MAX_PRECISION);
const WORD_LIMIT = powerOfTen(WORD_PRECISION);

function areWords(a: Int128, b: Int128): I32 {
  return a.fitsWord().and(b.fitsWord());
}

function additive(operator: 'add' | 'sub'): DecimalOperator {
  const checked = operator === 'add' ? checkedAdd : checkedSubtract;
  return (a, b, type, overflows) => {
    if (isNarrow(type)) {
      const [result, wraps] = checked(a.low, b.low);
      overflows(wraps.or(areWords(a, b).not()));
      return Int128.signed(result);
    }
    const result = a[operator](b);
    const likeSigns = operator === 'add' ? a.high.xor(b.high).xor(-1) : a.high.xor(b.high);
    overflows(likeSigns.and(a.high.xor(result.high)).lt(0));
    if (type.precision === MAX_PRECISION) overflows(result.isWithin(WIDE_LIMIT).not());
    return result;
  };
}

export const addDecimals: DecimalOperator = additive('add');
export const subtractDecimals: DecimalOperator = additive('sub');

/** The product in floats tells cheaply how many bits the exact one needs. */
export const multiplyDecimals: DecimalOperator = (a, b, type, overflows) => {
  const estimate = (): F64 => a.low.toF64().mul(b.low.toF64()).abs();
  if (isNarrow(type)) {
    const [product, size] = [a.low.mul(b.low), estimate()];
    overflows(areWords(a, b).not());
    when(size.gt(Number(WORD_LIMIT) * 0.99), () =>
      overflows(size.gt(2 ** 62).or(isOutside(product, 1n - WORD_LIMIT, WORD_LIMIT - 1n))),
    );
    return Int128.signed(product);
  }
  return chooseWide(
    areWords(a, b).and(estimate().lt(2 ** 62)),
    () => Int128.signed(a.low.mul(b.low)),
    () => {
      const product = a.mul(b);
      when(areWords(a, b).not(), () => {
        const size = a.toF64().mul(b.toF64()).abs();
        overflows(size.gt(1.5 * Number(WIDE_LIMIT)).or(product.isWithin(WIDE_LIMIT).not()));
      });
      return product;
    },
  );
};

/** The truncated quotient or the remainder, for a divisor other than zero. */
export function divideDecimals(a: Int128, b: Int128, part: 'div' | 'rem'): Int128 {
  return chooseWide(
    areWords(a, b).and(b.low.gt(0)),
    () => Int128.signed(a.low[part](b.low)),
    () => a.divide(b)[part === 'div' ? 0 : 1],
  );
}
