import { block, choose, F64, f64, float64, type I32, onEntry, variable, when } from '../../../wasm/index.ts';
import { constantBytes, constantFloat } from '../../runtime/constants.ts';
import { hostFunction, mathFunction } from '../../runtime/host.ts';
import { exactProduct, exactSum, type Pair } from './pairs.ts';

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

/** A mantissa from about sqrt(1/2) to sqrt(2) falls in one of so many steps, by its leading bits. */
const STEPS = 256;
const STEP_BITS = 44n;
/** The bits of the least mantissa. They put 1 in the middle of a step, where its logarithm is exact. */
const FIRST_MANTISSA = (1023n << 52n) - (299n << (STEP_BITS - 1n));

let logTable: Float64Array | undefined;
let expTable: Float64Array | undefined;

/** For each step: a short number close to its inverse, and minus the logarithm of that. */
function logEntry(step: I32): I32 {
  logTable ??= Float64Array.from(
    Array.from({ length: STEPS }, (_, i) => {
      const middle = BigInt64Array.of(FIRST_MANTISSA + (BigInt(2 * i + 1) << (STEP_BITS - 1n)));
      const inverse = Math.round(4096 / new Float64Array(middle.buffer)[0]!);
      return [inverse / 4096, ...split(fixedLog(4096n, BigInt(inverse)), COARSE_BITS)];
    }).flat(),
  );
  return constantBytes(logTable).add(step.mul(24));
}

/** Two to the power of `step / STEPS`. */
function expEntry(step: I32): I32 {
  expTable ??= Float64Array.from(
    Array.from({ length: STEPS }, (_, i) => split(fixedExp((LN2 * BigInt(i)) / BigInt(STEPS)), 52)).flat(),
  );
  return constantBytes(expTable).add(step.mul(16));
}

/** V8 would rebuild a constant in five instructions at each use. */
function held(value: number): F64 {
  return onEntry(value, () => constantFloat(value));
}

/** x² times a polynomial with these coefficients, the constant first. Terms go in pairs, which run side by side. */
function tail(x: F64, coefficients: readonly number[]): F64 {
  const square = x.mul(x);
  const pairs = coefficients.flatMap((even, i) =>
    i % 2 ? [] : x.mul(held(coefficients[i + 1]!)).add(held(even)),
  );
  return square.mul(pairs.reduceRight((higher, pair) => higher.mul(square).add(pair)));
}

function isPositiveNormal(x: F64): I32 {
  return x.bits().shrU(52).sub(1).ltU(2046);
}

/** A logarithm as a sum: the first term is exact and has few bits, the second is small, and the third tiny. */
type Terms = readonly [coarse: F64, small: F64, tiny: F64];

/** With x = 2^k (1 + r) / inverse, where r is small. */
function termsOfLog(x: F64): Terms {
  const offset = x.bits().sub(FIRST_MANTISSA);
  const k = offset.shr(52);
  const mantissa = x.bits().sub(k.shl(52));
  const entry = logEntry(
    offset
      .shrU(STEP_BITS)
      .toI32()
      .and(STEPS - 1),
  );
  // The inverse has 13 bits, so its products with both parts are exact.
  const [inverse, high] = [float64.load(entry), mantissa.and(-1 << 16).asFloat()];
  const r = exactSum(high.mul(inverse).sub(1), mantissa.asFloat().sub(high).mul(inverse));
  const rest = k.toF64().mul(held(LN2_LOW)).add(float64.load(entry, 16)).add(r.low);
  return [
    k.toF64().mul(held(LN2_HIGH)).add(float64.load(entry, 8)),
    r.high,
    rest.add(tail(r.high, [-1 / 2, 1 / 3, -1 / 4, 1 / 5, -1 / 6, 1 / 7])),
  ];
}

function logOf(x: F64): Pair {
  const [coarse, small, tiny] = termsOfLog(x);
  const { high, low } = exactSum(coarse, small);
  return { high, low: low.add(tiny) };
}

/** Adding this leaves so many bits after the point, and the rounded number in the low bits of the sum. */
function rounder(bits: number): F64 {
  return held(1.5 * 2 ** (52 - bits));
}

function rounded(x: F64, bits: number): F64 {
  return x.add(rounder(bits)).sub(rounder(bits));
}

/** Up to this exponent, `logTimes` is precise enough. */
const LARGEST_POWER = 2 ** 10;

/** y ln x. Both factors are cut to 26 bits, which makes their product exact. */
function logTimes(x: F64, y: F64): Pair {
  const [coarse, small, tiny] = termsOfLog(x);
  const [log, factor] = [rounded(coarse.add(small), 16), rounded(y, 16)];
  const rest = coarse.sub(log).add(small).add(tiny);
  return { high: log.mul(factor), low: log.mul(y.sub(factor)).add(rest.mul(y)) };
}

/** Beyond this, a result is near the ends of the doubles. */
const LARGEST_EXPONENT = 700;

/** With x = n ln 2 / STEPS + r, where r is tiny. */
function expOf({ high, low }: Pair): F64 {
  const steps = high
    .add(low)
    .mul(held(STEPS * Math.LOG2E))
    .add(rounder(0));
  const n = steps.sub(rounder(0));
  const r = high.sub(n.mul(held(LN2_HIGH / STEPS))).add(low.sub(n.mul(held(LN2_LOW / STEPS))));
  const entry = expEntry(
    steps
      .bits()
      .toI32()
      .and(STEPS - 1),
  );
  const [base, growth] = [float64.load(entry), r.add(tail(r, [1 / 2, 1 / 6, 1 / 24, 1 / 120]))];
  const scale = steps.bits().shrU(Math.log2(STEPS)).add(1023).shl(52).asFloat();
  return base.add(float64.load(entry, 8).add(base.mul(growth))).mul(scale);
}

function times({ high, low }: Pair, factor: F64): Pair {
  const product = exactProduct(high, factor);
  return { high: product.high, low: product.low.add(low.mul(factor)) };
}

function logarithm(name: 'log' | 'log2' | 'log10', lnBase?: bigint): (x: F64) => F64 {
  const onHost = mathFunction(name, [F64]);
  const usual = (x: F64): F64 => {
    const log = logOf(x);
    if (lnBase === undefined) return log.high.add(log.low);
    const [factor, correction] = split((ONE * ONE) / lnBase, 52);
    const { high, low } = times(log, held(factor));
    return high.add(low.add(log.high.mul(held(correction))));
  };
  return (x) =>
    choose(
      F64,
      isPositiveNormal(x),
      () => usual(x),
      () => onHost(x),
    );
}

export const ln: (x: F64) => F64 = logarithm('log');
export const log2: (x: F64) => F64 = logarithm('log2', LN2);
export const log10: (x: F64) => F64 = logarithm('log10', 3n * LN2 + fixedLog(5n, 4n));

const hostExp = mathFunction('exp', [F64]);

export function exp(x: F64): F64 {
  return choose(
    F64,
    x.abs().lt(held(LARGEST_EXPONENT)),
    () => expOf({ high: x, low: f64(0) }),
    () => hostExp(x),
  );
}

// C gives 1 in two cases where JavaScript gives NaN.
const hostPow = hostFunction('pow', [F64, F64], [F64], (_, base, exponent) =>
  base === 1 || (base === -1 && Math.abs(exponent) === Infinity) ? 1 : base ** exponent,
);

export function pow(x: F64, y: F64): F64 {
  const result = variable(x);
  block((done) => {
    block((unusual) => {
      const [base, sign] = [variable(x), variable(f64(1))];
      unusual(y.abs().lt(held(LARGEST_POWER)).not());
      when(isPositiveNormal(x).not(), () => {
        base.set(x.neg());
        unusual(isPositiveNormal(base.get()).and(y.trunc().eq(y)).not());
        sign.set(y.toI64().toI32().and(1).select(f64(-1), f64(1)));
      });
      const exponent = logTimes(base.get(), y);
      unusual(exponent.high.abs().ge(held(LARGEST_EXPONENT)));
      result.set(expOf(exponent).mul(sign.get()));
      done();
    });
    result.set(hostPow(x, y));
  });
  return result.get();
}
