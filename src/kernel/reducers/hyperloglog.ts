import type { DataType } from '../../core/types.ts';
import {
  choose,
  type F64,
  f64,
  fillMemory,
  forRange,
  I32,
  I64,
  i32,
  i64,
  increment,
  onEntry,
  routine,
  uint8,
  uint32,
  variable,
  vector128,
  when,
} from '../../wasm/index.ts';
import { constantInteger } from '../runtime/constants.ts';
import { type Bytes, SqlValue } from '../values/value.ts';
import { bufferField, type StateBuffer } from './fields.ts';
import { GOLDEN, hashValue } from './hash.ts';
import { type AggregateFunction, implementation, reducer } from './reducer.ts';
import { borrowCopy } from './scratch.ts';
import { Tally } from './tally.ts';

/*
 * A HyperLogLog sketch with a standard error of 1.04 / sqrt(4096) = 1.6%. A buffer of exactly 4096 bytes is
 * dense: a register in each byte. A shorter one is sparse: uint32 codes, which may repeat. From the top, a
 * code holds the hash's top 12 bits (the register), its low 14 bits, and 6 bits of rank: one more than the
 * zeros that follow the top 12.
 *
 * Up to `MOST_CODES` distinct codes are simply counted. So the result depends only on the set of values,
 * and not on how it was split or when the sketch became dense.
 */
const INDEX_BITS = 12;
const REGISTERS = 1 << INDEX_BITS;
const RANK_BITS = 6;
const CODE_BYTES = 4;
const MOST_CODES = 256;
const SPARSE_BYTES = 2 * MOST_CODES * CODE_BYTES;

const CODE: DataType = { kind: 'integer', bits: 32, signed: false };
const codes = new Tally({ types: [CODE] });

function codeOf(value: SqlValue): I32 {
  const hash = hashValue(
    onEntry('sketchSeed', () => constantInteger(GOLDEN)),
    value,
  );
  const rank = hash
    .shl(INDEX_BITS)
    .or(REGISTERS - 1)
    .leadingZeros()
    .toI32()
    .add(1);
  const register = hash.shrU(64 - INDEX_BITS).toI32();
  const extra = hash
    .toI32()
    .shl(INDEX_BITS + RANK_BITS)
    .shrU(INDEX_BITS);
  return register
    .shl(32 - INDEX_BITS)
    .or(extra)
    .or(rank);
}

function isDense(sketch: StateBuffer): I32 {
  return sketch.length.get().eq(REGISTERS);
}

function raiseRegister(registers: I32, code: I32): void {
  const register = uint8.element(registers, code.shrU(32 - INDEX_BITS));
  register.set(register.get().max(code.and((1 << RANK_BITS) - 1)));
}

function add(sketch: StateBuffer, code: I32): void {
  when(
    isDense(sketch),
    () => raiseRegister(sketch.get().address, code),
    () => {
      uint32.store(sketch.extend(CODE_BYTES), code);
      when(sketch.length.get().geU(SPARSE_BYTES), () => settle(sketch));
    },
  );
}

function settle(sparse: StateBuffer): void {
  codes.compact(sparse);
  when(sparse.length.get().gtU(MOST_CODES * CODE_BYTES), () => makeDense(sparse));
}

function makeDense(sparse: StateBuffer): void {
  sparse.reserve(REGISTERS);
  const { address, length } = sparse.get();
  spreadCodes(address, length);
  sparse.length.set(REGISTERS);
}

const spreadCodes = routine('spreadCodes', [I32, I32], [], (address, length) =>
  borrowCopy({ address, length }, (copy) => {
    fillMemory(address, 0, REGISTERS);
    codes.forEach(copy, (code) => raiseRegister(address, uint32.load(code)));
  }),
);

function mergeRegisters(own: Bytes, other: Bytes): void {
  forRange(0, REGISTERS, vector128.bytes, (offset) => {
    const registers = vector128.at(own.address.add(offset));
    registers.set(registers.get().lanewise('i8x16', 'max_u', vector128.load(other.address.add(offset))));
  });
}

/** Ertl's estimator, which needs no table of corrections, less its term for registers that are full. */
const estimate = routine('estimateDistinct', [I32], [I64], (registers) => {
  const [weight, empty] = [variable(f64(0)), variable(i32(0))];
  forRange(registers, registers.add(REGISTERS), 1, (register) => {
    const rank = uint8.load(register);
    increment(weight, i64(1023).sub(rank.toI64U()).shl(52).asFloat());
    increment(empty, rank.isZero());
  });
  const correction = beyondFirstTerm(empty.get().toF64().div(REGISTERS)).mul(REGISTERS);
  return f64(REGISTERS ** 2 / (2 * Math.LN2))
    .div(weight.get().add(correction))
    .nearest()
    .toI64();
});

/** σ(x) - x, where σ(x) = x + x² + 2x⁴ + 4x⁸ + … */
function beyondFirstTerm(x: F64): F64 {
  const [power, sum] = [variable(x), variable(f64(0))];
  forRange(0, 20, 1, (k) => {
    power.set(power.get().mul(power.get()));
    increment(sum, power.get().mul(i32(1).shl(k).toF64()));
  });
  return sum.get();
}

const hyperLogLog = reducer({
  name: 'approx_count_distinct',
  fields: { sketch: bufferField(REGISTERS + SPARSE_BYTES) },
  update: ({ sketch }, { args }) => add(sketch, codeOf(args[0]!)),
  shortcut: {
    expect: ({ sketch }, _, decline) => decline(isDense(sketch).not()),
    update: ({ sketch }, { args }) => raiseRegister(sketch.get().address, codeOf(args[0]!)),
  },
  combine: ({ sketch }, other) =>
    when(
      isDense(other.sketch),
      () => {
        when(isDense(sketch).not(), () => makeDense(sketch));
        mergeRegisters(sketch.get(), other.sketch.get());
      },
      () => codes.forEach(other.sketch.get(), (code) => add(sketch, uint32.load(code))),
    ),
  isSound({ sketch }) {
    const length = sketch.length.get();
    return isDense(sketch).or(length.ltU(SPARSE_BYTES).and(length.remU(CODE_BYTES).isZero()));
  },
});

export const approxCountDistinct: AggregateFunction = ({ type }) =>
  implementation({
    reducer: hyperLogLog,
    definedOverNoRows: true,
    ignoresRepeats: true,
    finalize({ sketch }) {
      when(isDense(sketch).not(), () => settle(sketch));
      const count = choose(
        I64,
        isDense(sketch),
        () => estimate(sketch.get().address),
        () => codes.countIn(sketch.get()).toI64U(),
      );
      return new SqlValue(type, [count]);
    },
  });
