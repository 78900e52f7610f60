import { forRange, type I32, type I64, i64, int64, variable } from '../../wasm/index.ts';
import { lowBytes } from '../values/bytes.ts';
import { holdsBytes, type SqlValue, zeroUnderNull } from '../values/value.ts';

// Stored states depend on every detail here. docs/state-format.md specifies it.
const START = 0x243f_6a88_85a3_08d3n;
const MULTIPLIER = 0x9e37_79b9_7f4a_7c15n;
const QUIET_NAN = 0x7ff8_0000_0000_0000n;

function absorb(state: I64, word: I64): I64 {
  const product = state.xor(word).mul(MULTIPLIER);
  return product.xor(product.shrU(29));
}

/** The same in every process and on every machine, however the values happen to be laid out. */
export function stableHash(values: readonly SqlValue[]): I64 {
  const state = variable(i64(START));
  const add = (word: I64): void => state.set(absorb(state.get(), word));
  for (const value of values.map(zeroUnderNull)) {
    const { type } = value;
    add(value.isNull?.toI64U() ?? i64(0));
    if (type.kind === 'boolean') add(value.boolean.toI64U());
    else if (type.kind === 'float') add(value.float.isNaN().select(i64(QUIET_NAN), value.float.bits()));
    else if (holdsBytes(type)) {
      const { address, length } = value.bytes;
      const tail = address.add(length.and(~7));
      add(length.toI64U());
      forRange(address, tail, 8, (at) => add(int64.load(at)));
      add(lowBytes(int64.load(tail), length.and(7)));
    } else value.words.forEach(add);
  }
  return absorb(state.get(), i64(0));
}

/** From 0 up to `buckets`, by the top half of the hash. */
export function bucketOf(keys: readonly SqlValue[], buckets: I32): I32 {
  return stableHash(keys).shrU(32).mul(buckets.toI64U()).shrU(32).toI32();
}
