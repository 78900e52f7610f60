import type { Literal } from '../../sql/plan.ts';
import {
  forRange,
  type I32,
  type I64,
  i32,
  i64,
  int64,
  loop,
  uint8,
  uint32,
  variable,
} from '../../wasm/index.ts';
import { constantBytes, constantInteger } from '../runtime/constants.ts';
import { bytesEqual, lowBytes } from '../values/bytes.ts';
import { canonicalFloat } from '../values/floats.ts';
import { type Bytes, holdsBytes, type SqlValue } from '../values/value.ts';

/** Integers that lie closer together than this index a table of flags. */
const DENSE_RANGE = 16_384n;
const MULTIPLIER = 0x9e37_79b9_7f4a_7c15n;
/** Most slots are empty, so that most probes end at the first. */
const SLOTS_PER_ITEM = 4;

/** Whether the value equals one of the constants, in a time that does not grow with their number. */
export function isAmong(value: SqlValue, constants: readonly Literal[]): I32 {
  const items = constants.map((constant) => constant.value);
  if (holdsBytes(value.type))
    return isAmongBytes(
      value.bytes,
      items.map((item) => Buffer.from(item as string)),
    );
  if (value.type.kind === 'float') {
    const bits = new BigInt64Array(Float64Array.from(items as number[], (item) => item + 0).buffer);
    return isAmongWords([canonicalFloat(value.float).bits()], [...bits]);
  }
  const integers = (items as bigint[]).toSorted((a, b) => Number(a - b));
  const isDense = value.parts.length === 1 && integers.at(-1)! - integers[0]! < DENSE_RANGE;
  return isDense ? isAmongDense(value.integer, integers) : isAmongWords(value.words, integers);
}

function isAmongDense(value: I64, sorted: readonly bigint[]): I32 {
  const least = sorted[0]!;
  const flags = new Uint8Array(Number(sorted.at(-1)! - least) + 2);
  for (const item of sorted) flags[Number(item - least)] = 1;
  const [offset, outside] = [value.sub(constantInteger(least)), constantInteger(flags.length - 1)];
  return uint8.element(constantBytes(flags), offset.ltU(outside).select(offset, outside).toI32()).get();
}

function isAmongWords(words: readonly I64[], items: readonly bigint[]): I32 {
  const records = items.map((item) => words.map((_, i) => item >> BigInt(64 * i)));
  const entries = records.map((record) => ({
    words: record,
    bytes: new Uint8Array(BigInt64Array.from(record).buffer),
  }));
  return probe(entries, words.reduce(mix, i64(0)), (record) =>
    words.map((word, i) => word.eq(int64.load(record.address, 8 * i))).reduce((a, b) => a.and(b)),
  );
}

function isAmongBytes(value: Bytes, items: readonly Buffer[]): I32 {
  const entries = items.map((bytes) => {
    const padded = new BigInt64Array((bytes.length >> 3) + 1);
    new Uint8Array(padded.buffer).set(bytes);
    return { words: [...padded], bytes };
  });
  const hash = variable(i64(0));
  const whole = value.length.and(~7);
  const wordAt = (at: I32): I64 => int64.load(value.address.add(at));
  forRange(0, whole, 8, (at) => hash.set(mix(hash.get(), wordAt(at))));
  const last = lowBytes(wordAt(whole), value.length.and(7));
  return probe(entries, mix(hash.get(), last), (record) => bytesEqual(record, value));
}

function mix(hash: I64, word: I64): I64 {
  const sum = hash.xor(word);
  return sum.xor(sum.shrU(32)).mul(MULTIPLIER);
}

/** `mix`, while the table is built. */
function mixConstant(hash: bigint, word: bigint): bigint {
  const sum = BigInt.asUintN(64, hash ^ word);
  return BigInt.asUintN(64, (sum ^ (sum >> 32n)) * MULTIPLIER);
}

interface Entry {
  /** What is hashed. */
  readonly words: readonly bigint[];
  /** What is compared. */
  readonly bytes: Uint8Array;
}

/** Looks in an open-addressed table, whose slots hold the start and the length of a record. */
function probe(entries: readonly Entry[], hash: I64, matches: (record: Bytes) => I32): I32 {
  const distinct = [...new Map(entries.map((entry) => [entry.bytes.join(), entry])).values()];
  const bits = Math.max(8, Math.ceil(Math.log2(distinct.length * SLOTS_PER_ITEM)));
  const mask = 2 ** bits - 1;
  const slots = new Uint32Array(2 << bits);
  // Records start at 1, so that 0 marks an empty slot.
  let offset = 1;
  for (const { words, bytes } of distinct) {
    let slot = Number(words.reduce(mixConstant, 0n) >> BigInt(64 - bits));
    while (slots[2 * slot] !== 0) slot = (slot + 1) & mask;
    slots.set([offset, bytes.length], 2 * slot);
    offset += bytes.length;
  }
  const records = constantBytes(Buffer.concat([Buffer.of(0), ...distinct.map(({ bytes }) => bytes)]));

  const slot = variable(hash.shrU(64 - bits).toI32());
  const found = variable(i32(0));
  loop((exit) => {
    const address = constantBytes(slots).add(slot.get().shl(3));
    const start = uint32.load(address);
    exit(start.isZero());
    found.set(matches({ address: records.add(start), length: uint32.load(address, 4) }));
    exit(found.get());
    slot.set(slot.get().add(1).and(mask));
  });
  return found.get();
}
