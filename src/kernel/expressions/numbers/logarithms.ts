import { F64, f64, float64, type I32, leave, routine, when } from '../../../wasm/index.ts';
import { constantBytes } from '../../runtime/constants.ts';
import { hostFunction, mathFunction } from '../../runtime/host.ts';
import { exactProduct, exactSum, halves, type Pair } from './pairs.ts';

// These functions carry a dozen bits more than a double has, so that a result that fits one is exact.

/** Constants are worked out in fixed point, with this for 1. */
const ONE = 1n << 96n;

/** ln(a / b), from the series of 2 atanh((a - b) / (a + b)). */
function fixedLog(a: bigint, b: bigint): bigint {
  let sum = 0n;
  for (let n = 1n, power = (2n * ONE * (a - b)) / (a + b); power !== 0n; n += 2n) {
    sum += power / n;
    power = (power * (a - b) ** 2n) / (a + b) ** 2n;
  }
  return sum;
}

function fixedExp(x: bigint): bigint {
  let sum = 0n;
  for (let n = 1n, term = ONE; term !== 0n; n++) {
    sum += term;
    term = (term * x) / (n * ONE);
  }
  return sum;
}

/** The first `bits` bits after the point, and the rest. */
function split(fixed: bigint, bits: number): [number, number] {
  const low = fixed % (ONE >> BigInt(bits));
  return [Number(fixed - low) / Number(ONE), Number(low) / Number(ONE)];
}

const LN2 = fixedLog(2n, 1n);
/** So few that sums of logarithms' high parts, and their multiples by exponents, are exact. */
const COARSE_BITS = 32;
const [LN2_HIGH, LN2_LOW] = split(LN2, COARSE_BITS);

/** A mantissa from sqrt(1/2) to sqrt(2) is rounded to a multiple of 1 / STEPS. */
const STEPS = 256;
const FIRST_STEP = Math.floor(Math.SQRT1_2 * STEPS);
const LAST_STEP = Math.ceil(Math.SQRT2 * STEPS);
const SQRT_HALF_BITS = new BigInt64Array(Float64Array.of(Math.SQRT1_2).buffer)[0]!;

let logTable: Float64Array | undefined;
let expTable: Float64Array | undefined;

/** For each step: a short number close to its inverse, and minus the logarithm of that. */
function logEntry(step: I32): I32 {
  logTable ??= Float64Array.from(
    Array.from({ length: LAST_STEP - FIRST_STEP + 1 }, (_, i) => {
      const inverse = Math.round((4096 * STEPS) / (FIRST_STEP + i));
      return [inverse / 4096, ...split(fixedLog(4096n, BigInt(inverse)), COARSE_BITS)];
    }).flat(),
  );
  return constantBytes(logTable).add(step.sub(FIRST_STEP).mul(24));
}

/** Two to the power of `step / STEPS`. */
function expEntry(step: I32): I32 {
  expTable ??= Float64Array.from(
    Array.from({ length: STEPS }, (_, i) => split(fixedExp((LN2 * BigInt(i)) / BigInt(STEPS)), 52)).flat(),
  );
  return constantBytes(expTable).add(step.mul(16));
}

/** x² times a polynomial with these coefficients, the constant first. */
function tail(x: F64, coefficients: readonly number[]): F64 {
  const sum = coefficients.map(f64).reduceRight((higher, coefficient) => higher.mul(x).add(coefficient));
  return x.mul(x).mul(sum);
}

function isPositiveNormal(x: F64): I32 {
  return x.ge(2 ** -1022).and(x.lt(Infinity));
}

/** With x = 2^k (1 + r) / inverse, where r is tiny. */
function logOf(x: F64): Pair {
  const k = x.bits().sub(SQRT_HALF_BITS).shr(52);
  const mantissa = x.bits().sub(k.shl(52)).asFloat();
  const entry = logEntry(mantissa.mul(STEPS).nearest().toI64().toI32());
  const [inverse, { high, low }] = [float64.load(entry), halves(mantissa)];
  const r = exactSum(high.mul(inverse).sub(1), low.mul(inverse));
  const sum = exactSum(k.toF64().mul(LN2_HIGH).add(float64.load(entry, 8)), r.high);
  const small = k.toF64().mul(LN2_LOW).add(float64.load(entry, 16)).add(r.low).add(sum.low);
  return exactSum(sum.high, small.add(tail(r.high, [-1 / 2, 1 / 3, -1 / 4, 1 / 5, -1 / 6, 1 / 7])));
}

/** Beyond this, a result is near the ends of the doubles. */
const LARGEST_EXPONENT = 700;

/** With x = n ln 2 / STEPS + r, where r is tiny. */
function expOf({ high, low }: Pair): F64 {
  const n = high.mul(STEPS * Math.LOG2E).nearest();
  const r = high.sub(n.mul(LN2_HIGH / STEPS)).add(low.sub(n.mul(LN2_LOW / STEPS)));
  const entry = expEntry(
    n
      .toI64()
      .toI32()
      .and(STEPS - 1),
  );
  const [base, growth] = [float64.load(entry), r.add(tail(r, [1 / 2, 1 / 6, 1 / 24, 1 / 120]))];
  const mantissa = base.add(float64.load(entry, 8).add(base.mul(growth)));
  return mantissa
    .bits()
    .add(n.toI64().shr(Math.log2(STEPS)).shl(52))
    .asFloat();
}

function times({ high, low }: Pair, factor: F64): Pair {
  const product = exactProduct(high, factor);
  return { high: product.high, low: product.low.add(low.mul(factor)) };
}

function logarithm(name: 'log' | 'log2' | 'log10', lnBase?: bigint): (x: F64) => F64 {
  const unusual = mathFunction(name, [F64]);
  return routine(name, [F64], [F64], (x) => {
    when(isPositiveNormal(x).not(), () => leave(unusual(x)));
    const log = logOf(x);
    if (lnBase === undefined) return log.high;
    const [factor, correction] = split((ONE * ONE) / lnBase, 52);
    const { high, low } = times(log, f64(factor));
    return high.add(low.add(log.high.mul(correction)));
  });
}

export const ln: (x: F64) => F64 = logarithm('log');
export const log2: (x: F64) => F64 = logarithm('log2', LN2);
export const log10: (x: F64) => F64 = logarithm('log10', 3n * LN2 + fixedLog(5n, 4n));

const hostExp = mathFunction('exp', [F64]);

export const exp: (x: F64) => F64 = routine('exp', [F64], [F64], (x) => {
  when(x.abs().lt(LARGEST_EXPONENT).not(), () => leave(hostExp(x)));
  return expOf({ high: x, low: f64(0) });
});

// C gives 1 in two cases where JavaScript gives NaN.
const hostPow = hostFunction('pow', [F64, F64], [F64], (_, base, exponent) =>
  base === 1 || (base === -1 && Math.abs(exponent) === Infinity) ? 1 : base ** exponent,
);

export const pow: (x: F64, y: F64) => F64 = routine('pow', [F64, F64], [F64], (x, y) => {
  const isReal = x.gt(0).or(y.trunc().eq(y));
  when(
    isPositiveNormal(x.abs())
      .and(isReal)
      .and(y.abs().lt(2 ** 53))
      .not(),
    () => leave(hostPow(x, y)),
  );
  const exponent = times(logOf(x.abs()), y);
  when(exponent.high.abs().ge(LARGEST_EXPONENT), () => leave(hostPow(x, y)));
  return expOf(exponent).copysign(y.toI64().toI32().and(1).select(x, f64(1)));
});
