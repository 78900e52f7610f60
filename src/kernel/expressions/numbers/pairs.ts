import type { F64 } from '../../../wasm/index.ts';

/** A number that is more precise than a double: `low` is the small part that `high` had no room for. */
export interface Pair {
  readonly high: F64;
  readonly low: F64;
}

/** Splits a double into two of half the digits, whose products with other halves are exact. */
function halves(value: F64): Pair {
  const spread = value.mul(2 ** 27 + 1);
  const high = spread.sub(spread.sub(value));
  return { high, low: value.sub(high) };
}

/** For a first term that is at least as large as the second, or zero. */
export function exactSum(larger: F64, smaller: F64): Pair {
  const high = larger.add(smaller);
  return { high, low: larger.sub(high).add(smaller) };
}

/** Dekker's product, for factors well inside the range of doubles. */
export function exactProduct(a: F64, b: F64): Pair {
  const [x, y, high] = [halves(a), halves(b), a.mul(b)];
  const low = x.high
    .mul(y.high)
    .sub(high)
    .add(x.high.mul(y.low))
    .add(x.low.mul(y.high))
    .add(x.low.mul(y.low));
  return { high, low };
}
