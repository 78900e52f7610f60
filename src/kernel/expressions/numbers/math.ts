import { choose, F64, f64, i64, leave, routine, when } from '../../../wasm/index.ts';
import { hostFunction } from '../../runtime/host.ts';
import { branchless, guarded, type Operation, type Operations } from '../operation.ts';
import { isFiniteFloat } from './rounding.ts';

type Unary = (value: F64) => F64;

function onHost(
  name: 'log' | 'log2' | 'log10' | 'exp' | 'cbrt' | 'sin' | 'cos' | 'tan' | 'asin' | 'acos' | 'atan',
): Unary {
  const compute = Math[name];
  return hostFunction(name, [F64], [F64], (_, value) => compute(value));
}

const [hostLn, hostLog2, hostLog10, hostExp] = [
  onHost('log'),
  onHost('log2'),
  onHost('log10'),
  onHost('exp'),
];
const hostAtan2 = hostFunction('atan2', [F64, F64], [F64], (_, y, x) => Math.atan2(y, x));
// C gives 1 in two cases where JavaScript gives NaN.
const hostPow = hostFunction('pow', [F64, F64], [F64], (_, base, exponent) =>
  base === 1 || (base === -1 && Math.abs(exponent) === Infinity) ? 1 : base ** exponent,
);

/** ln 2 in two parts. The first ends in zero bits, so that its multiples are exact. */
const LN2_HIGH = Math.floor(Math.LN2 * 2 ** 32) / 2 ** 32;
const LN2_LOW = Math.LN2 - LN2_HIGH + 2.3190468138462996e-17;
const SQRT_HALF_BITS = new BigInt64Array(Float64Array.of(Math.SQRT1_2).buffer)[0]!;
const LEAST_NORMAL = 2 ** -1022;

/** Sums pairs of terms, then pairs of pairs, so that the multiplications overlap. */
function polynomial(x: F64, terms: readonly F64[]): F64 {
  if (terms.length === 1) return terms[0]!;
  const pairs = terms.flatMap((term, i) =>
    i % 2 ? [] : terms[i + 1] ? term.add(terms[i + 1]!.mul(x)) : term,
  );
  return polynomial(x.mul(x), pairs);
}

function series(length: number, coefficient: (index: number) => number): F64[] {
  return Array.from({ length }, (_, i) => f64(coefficient(i)));
}

/** Splits x into 2^k * m with m near 1, and passes k and ln m to `combine`. */
function logarithm(name: string, unusual: Unary, combine: (k: F64, lnM: F64, x: F64) => F64): Unary {
  return routine(name, [F64], [F64], (x) => {
    when(x.ge(LEAST_NORMAL).and(x.lt(Infinity)).not(), () => leave(unusual(x)));
    const k = x.bits().sub(SQRT_HALF_BITS).shr(52);
    const f = x.bits().sub(k.shl(52)).asFloat().sub(1);
    // ln(1 + f) = 2 atanh(s) = 2s + s * tail, and 2s = f - s * f.
    const s = f.div(f.add(2));
    const tail = s.mul(s).mul(
      polynomial(
        s.mul(s),
        series(10, (i) => 2 / (2 * i + 3)),
      ),
    );
    return combine(k.toF64(), f.sub(s.mul(f.sub(tail))), x);
  });
}

function naturalLog(k: F64, lnM: F64): F64 {
  return k.mul(LN2_HIGH).add(lnM.add(k.mul(LN2_LOW)));
}

const ln = logarithm('ln', hostLn, naturalLog);
const log2 = logarithm('log2', hostLog2, (k, lnM) => k.add(lnM.mul(Math.LOG2E)));
const log10 = logarithm('log10', hostLog10, (k, lnM, x) => {
  const result = naturalLog(k, lnM).mul(Math.LOG10E);
  // The last bit decides floor(log10(x)) near a power of ten.
  when(result.sub(result.nearest()).abs().lt(1e-12), () => leave(hostLog10(x)));
  return result;
});

function factorial(n: number): number {
  return n < 2 ? 1 : n * factorial(n - 1);
}

const exp = routine('exp', [F64], [F64], (x) => {
  when(x.abs().lt(700).not(), () => leave(hostExp(x)));
  const k = x.mul(Math.LOG2E).nearest();
  const r = x.sub(k.mul(LN2_HIGH)).sub(k.mul(LN2_LOW));
  const tail = r.mul(r).mul(
    polynomial(
      r,
      series(12, (i) => 1 / factorial(i + 2)),
    ),
  );
  return r
    .add(tail)
    .add(1)
    .mul(k.toI64().add(i64(1023)).shl(52).asFloat());
});

const pow = guarded(({ args: [, exponent] }, { float: x }, { float: y }) => {
  const known = exponent!.kind === 'literal' ? exponent!.value : undefined;
  if (known === 2) return x.mul(x);
  if (known === 3) return x.mul(x).mul(x);
  if (known === 0.5)
    return choose(
      F64,
      x.gt(0),
      () => x.sqrt(),
      () => hostPow(x, y),
    );
  return hostPow(x, y);
});

function unary(compute: Unary): Operation {
  return guarded((_, value) => compute(value.float));
}

export const MATH: Operations = {
  sqrt: branchless((_, value) => value.float.sqrt()),
  sign: branchless((_, { float }) => float.gt(0).sub(float.lt(0)).toI64()),
  isnan: branchless((_, value) => value.float.isNaN()),
  isinf: branchless((_, value) => value.float.abs().eq(Infinity)),
  isfinite: branchless((_, value) => isFiniteFloat(value.float)),
  ln: unary(ln),
  log2: unary(log2),
  log10: unary(log10),
  exp: unary(exp),
  pow,
  atan2: guarded((_, y, x) => hostAtan2(y.float, x.float)),
  ...Object.fromEntries(
    (['cbrt', 'sin', 'cos', 'tan', 'asin', 'acos', 'atan'] as const).map((name) => [
      name,
      unary(onHost(name)),
    ]),
  ),
};
