import { integerOf } from '../../../sql/typing/literals.ts';
import { type ExactType, MAX_PRECISION, scaleOf } from '../../../sql/typing/numbers.ts';
import { type F64, f64, float64, type I32, type I64 } from '../../../wasm/index.ts';
import { constantBytes } from '../../runtime/constants.ts';
import { branchless, type Operation, type Operations, overflow } from '../operation.ts';
import { roundedTo } from './arithmetic.ts';
import { appendDigits, dropDigits, floatPowerOfTen, widened } from './exact.ts';
import { absolute, clamp, type Rounding } from './integers.ts';

/** The first power of ten that a double cannot hold. */
const INFINITE_POWER = 309;
const POWERS_OF_TEN = Float64Array.from({ length: INFINITE_POWER + 1 }, (_, i) => floatPowerOfTen(i));

/** For an exponent from 0 to 309. */
export function tenToThe(exponent: I32): F64 {
  return float64.element(constantBytes(POWERS_OF_TEN), exponent).get();
}

export function isFiniteFloat(value: F64): I32 {
  return value.abs().lt(Infinity);
}

export function roundFloat(value: F64, mode: Rounding): F64 {
  // Adding a whole half would carry the float just below 0.5 up to 1.
  return mode === 'round' ? value.add(f64(0.5 - 2 ** -54).copysign(value)).trunc() : value[mode]();
}

function roundToPlaces(value: F64, places: I64, known: bigint | undefined, mode: Rounding): F64 {
  if (known === 0n) return roundFloat(value, mode);
  const factor = tenToThe(absolute(clamp(places, -INFINITE_POWER, INFINITE_POWER)).toI32());
  const orElse = (result: F64, fallback: F64): F64 => isFiniteFloat(result).select(result, fallback);
  const fine = (): F64 => orElse(roundFloat(value.mul(factor), mode).div(factor), value);
  const coarse = (): F64 =>
    orElse(
      roundFloat(value.div(factor), mode).mul(factor),
      mode === 'round' ? isFiniteFloat(value).select(f64(0), value) : value,
    );
  if (known === undefined) return places.lt(0).select(coarse(), fine());
  return known < 0n ? coarse() : fine();
}

function rounding(mode: Rounding): Operation {
  return branchless(({ name, type, args, reject }, value, places) => {
    const known = integerOf(args[1]);
    if (type.kind === 'float')
      return roundedTo(type, roundToPlaces(value.float, places.integer, known, mode));
    const kept = Math.max(Number(known), -MAX_PRECISION - 1);
    const rounded = dropDigits(widened(value), scaleOf(value.type) - kept, mode);
    if (kept >= 0) return rounded.words;
    const [result, misfit] = appendDigits(rounded, -kept, type as ExactType);
    reject(misfit, overflow(name, type));
    return result.words;
  });
}

export const ROUNDING: Operations = {
  round: rounding('round'),
  trunc: rounding('trunc'),
  floor: rounding('floor'),
  ceil: rounding('ceil'),
};
