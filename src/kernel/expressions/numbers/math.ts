import { choose, F64 } from '../../../wasm/index.ts';
import { mathFunction } from '../../runtime/host.ts';
import { branchless, guarded, type Operation, type Operations } from '../operation.ts';
import { exp, ln, log2, log10, pow } from './logarithms.ts';
import { isFiniteFloat } from './rounding.ts';

function onFloats(compute: (...args: F64[]) => F64): Operation {
  return guarded((_, ...args) => compute(...args.map(({ float }) => float)));
}

const power = guarded(({ args: [, exponent] }, { float: x }, { float: y }) => {
  const known = exponent!.kind === 'literal' ? exponent!.value : undefined;
  if (known === 2) return x.mul(x);
  if (known !== 0.5) return pow(x, y);
  return choose(
    F64,
    x.gt(0),
    () => x.sqrt(),
    () => pow(x, y),
  );
});

const ON_HOST = ['cbrt', 'sin', 'cos', 'tan', 'asin', 'acos', 'atan'] as const;

export const MATH: Operations = {
  sqrt: branchless((_, value) => value.float.sqrt()),
  sign: branchless((_, { float }) => float.gt(0).sub(float.lt(0)).toI64()),
  isnan: branchless((_, value) => value.float.isNaN()),
  isinf: branchless((_, value) => value.float.abs().eq(Infinity)),
  isfinite: branchless((_, value) => isFiniteFloat(value.float)),
  ln: onFloats(ln),
  log2: onFloats(log2),
  log10: onFloats(log10),
  exp: onFloats(exp),
  pow: power,
  atan2: onFloats(mathFunction('atan2', [F64, F64])),
  ...Object.fromEntries(ON_HOST.map((name) => [name, onFloats(mathFunction(name, [F64]))])),
};
