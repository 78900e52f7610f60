import {
  block,
  type F64,
  f64,
  type I32,
  type I64,
  i32,
  i64,
  type Jump,
  variable,
} from '../../../wasm/index.ts';
import { absolute } from './integers.ts';
import { exactProduct } from './pairs.ts';
import { tenToThe } from './rounding.ts';

/** Doubles hold the powers of ten exactly up to this one. */
export const MOST_PLACES = 22;
/** A decision that a relative change this small would overturn is left to the host. */
const MARGIN = 1e-9;

/** The double nearest to `digits / 10^places`, for up to 18 digits. */
export function floatOfDigits(digits: I64, places: I32, tooClose: Jump): F64 {
  const [rounded, divisor] = [digits.toF64(), tenToThe(places)];
  const quotient = rounded.div(divisor);
  const result = variable(quotient);
  block((exact) => {
    exact(absolute(digits).leU(2 ** 53));
    const { high, low } = exactProduct(quotient, divisor);
    const correction = rounded.sub(high).sub(low).add(digits.sub(rounded.toI64()).toF64()).div(divisor);
    result.set(quotient.add(correction.mul(1 + MARGIN)));
    tooClose(result.get().ne(quotient.add(correction.mul(1 - MARGIN))));
  });
  return result.get();
}

const FORMATS = {
  32: { fractionBits: 23, digits: 9, limit: 1e7, steps: [1000, 100, 10, 1] },
  64: { fractionBits: 52, digits: 17, limit: 1e15, steps: [100, 10, 1] },
};

/**
 * The shortest decimal that reads back as a positive float, padded with zeros to `places` after the point.
 * The float is scaled to as many digits as it can need, and rounded to ever finer steps until the error is
 * within half the gap to its neighbours. At most one multiple of the first step lies that close.
 */
export function digitsOfFloat(size: F64, bits: 32 | 64, unusual: Jump): { digits: I64; places: I32 } {
  const format = FORMATS[bits];
  unusual(size.ge(1e-4).and(size.lt(format.limit)).not());
  const binade = size.bits().shrU(52);
  // 1233 / 4096 is log10(2).
  const places = i32(format.digits - 1).sub(binade.toI32().sub(1023).mul(1233).shr(12));
  const { high, low } = exactProduct(size, tenToThe(places));
  const whole = high.toI64().add(low.nearest().toI64());
  const fraction = high.sub(high.trunc()).add(low.sub(low.nearest()));
  const halfGap = binade
    .sub(format.fractionBits + 1)
    .shl(52)
    .asFloat()
    .mul(tenToThe(places));
  const isPowerOfTwo = size.bits().shl(12).isZero();

  const digits = variable(i64(0));
  block((found) => {
    for (const step of format.steps) {
      const rest = whole.remU(step);
      const past = rest.toF64().add(fraction);
      const move = past
        .mul(1 / step)
        .nearest()
        .mul(step);
      const error = past.sub(move).abs();
      const isNear = (edge: F64): I32 => error.sub(edge).abs().lt(edge.mul(MARGIN));
      // The gap below a power of two is the narrower one.
      unusual(
        isNear(halfGap)
          .or(isNear(f64(step / 2)).and(error.lt(halfGap)))
          .or(isPowerOfTwo.and(error.ne(0))),
      );
      digits.set(whole.sub(rest).add(move.toI64()));
      found(error.lt(halfGap));
    }
  });
  return { digits: digits.get(), places };
}
