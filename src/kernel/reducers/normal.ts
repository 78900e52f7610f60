/** Below this the series converges quickly, and above it the continued fraction. */
const TAIL = 2;
const TERMS = 200;
/** The tail beyond it is smaller than the gap between 1 and the float below. */
const WIDEST = 10;

/** The `z` for which a standard normal variable lies between `-z` and `z` with probability `level`. */
export function normalHalfWidth(level: number): number {
  let [low, high] = [0, WIDEST];
  for (let z = high / 2; z > low && z < high; z = (low + high) / 2) {
    if (z < TAIL ? probabilityWithin(z) < level : probabilityBeyond(z) > 1 - level) low = z;
    else high = z;
  }
  return high;
}

function density(z: number): number {
  return Math.exp((-z * z) / 2) / Math.sqrt(2 * Math.PI);
}

/** 2φ(z) (z + z³/3 + z⁵/(3·5) + …) */
function probabilityWithin(z: number): number {
  let series = 1;
  for (let k = TERMS; k > 0; k--) series = 1 + (series * z * z) / (2 * k + 1);
  return 2 * density(z) * z * series;
}

/** 2φ(z) / (z + 1/(z + 2/(z + …))) */
function probabilityBeyond(z: number): number {
  let fraction = z;
  for (let k = TERMS; k > 0; k--) fraction = z + k / fraction;
  return (2 * density(z)) / fraction;
}
