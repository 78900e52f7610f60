/** The double with the fewest digits that rounds to this float32, so that 0.1f is not 0.10000000149011612. */
export function shortenFloat32(value: number): number {
  if (value === 0 || !Number.isFinite(value)) return value;
  // Subnormals have so few bits that six digits can be too many.
  for (let digits = Math.abs(value) < 2 ** -126 ? 1 : 6; ; digits++) {
    const short = Number(value.toPrecision(digits));
    if (Math.fround(short) === value) return short;
  }
}
