import type { Literal } from '../../sql/plan.ts';
import type { I64 } from '../../wasm/index.ts';
import { constantBytes, constantFloat, constantInteger } from '../runtime/constants.ts';
import { type Bytes, partsOf, SqlValue } from '../values/value.ts';

export function literalValue({ type, value }: Literal): SqlValue {
  if (value === null) return SqlValue.null(type);
  if (typeof value === 'boolean') return new SqlValue(type, [constantInteger(Number(value)).toI32()]);
  if (typeof value === 'number') return new SqlValue(type, [constantFloat(value)]);
  if (typeof value !== 'bigint') return SqlValue.ofBytes(type, constantText(value as string | Uint8Array));
  const low = constantInteger(value);
  // Deriving the high words lets V8 drop the checks of whether the value fits one.
  const word = (i: number): I64 =>
    BigInt.asIntN(64, value) === value ? low.shr(63) : constantInteger(value >> BigInt(64 * i));
  return new SqlValue(
    type,
    partsOf(type).map((_, i) => (i === 0 ? low : word(i))),
  );
}

export function constantText(text: string | Uint8Array): Bytes {
  const bytes = Buffer.from(text);
  return { address: constantBytes(bytes), length: constantInteger(bytes.length).toI32() };
}
