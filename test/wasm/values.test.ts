import { describe, expect, test } from 'vitest';
import {
  copyMemory,
  exported,
  F64,
  fillMemory,
  I32,
  I64,
  i32,
  imported,
  integerStorage,
  uint8,
  V128,
  vector128,
} from '../../src/wasm/index.ts';
import { instantiate, memory } from './instantiate.ts';

describe.each([
  [32, I32],
  [64, I64],
] as const)('%i-bit integers', (bits, kind) => {
  const width = BigInt(bits);
  const top = 1n << (width - 1n);
  const samples = [0n, 1n, -1n, 7n, -7n, 33n, top - 1n, -top + 1n];
  const u = (value: bigint) => BigInt.asUintN(bits, value);
  const digits = (value: bigint) => u(value).toString(2).padStart(bits, '0');
  const argument = (value: bigint) => (bits === 32 ? Number(value) : value);
  const ascending = (...values: bigint[]) => values.sort((a, b) => Number(a - b));

  const reference: Record<string, (a: bigint, b: bigint) => bigint | number | boolean> = {
    add: (a, b) => a + b,
    sub: (a, b) => a - b,
    mul: (a, b) => a * b,
    div: (a, b) => a / b,
    divU: (a, b) => u(a) / u(b),
    rem: (a, b) => a % b,
    remU: (a, b) => u(a) % u(b),
    and: (a, b) => a & b,
    or: (a, b) => a | b,
    xor: (a, b) => a ^ b,
    shl: (a, b) => a << (u(b) % width),
    shr: (a, b) => a >> (u(b) % width),
    shrU: (a, b) => u(a) >> (u(b) % width),
    rotl: (a, b) => (u(a) << (u(b) % width)) | (u(a) >> (width - (u(b) % width))),
    min: (a, b) => ascending(a, b)[0]!,
    max: (a, b) => ascending(a, b)[1]!,
    eq: (a, b) => a === b,
    ne: (a, b) => a !== b,
    lt: (a, b) => a < b,
    le: (a, b) => a <= b,
    gt: (a, b) => a > b,
    ge: (a, b) => a >= b,
    ltU: (a, b) => u(a) < u(b),
    leU: (a, b) => u(a) <= u(b),
    gtU: (a, b) => u(a) > u(b),
    geU: (a, b) => u(a) >= u(b),
    neg: (a) => -a,
    isZero: (a) => a === 0n,
    leadingZeros: (a) => digits(a).match(/^0*/)![0].length,
    trailingZeros: (a) => digits(a).match(/0*$/)![0].length,
    countOnes: (a) => digits(a).replaceAll('0', '').length,
  };

  test.each(Object.entries(reference))('%s', (method, expected) => {
    const result = typeof expected(1n, 1n) === 'boolean' ? I32 : kind;
    const { run } = instantiate(() => exported('run', [kind, kind], [result], (a, b) => a[method](b)));
    for (const a of samples) {
      for (const b of samples.filter((value) => value !== 0n || !/div|rem/.test(method))) {
        expect(BigInt(run(argument(a), argument(b))), `${a}, ${b}`).toBe(
          BigInt.asIntN(bits, BigInt(expected(a, b))),
        );
      }
    }
  });

  test('convert to floats, signed or not', () => {
    const { run } = instantiate(() => exported('run', [kind], [F64, F64], (a) => [a.toF64(), a.toF64U()]));
    expect(run(argument(-1n))).toEqual([-1, Number(u(-1n))]);
  });
});

describe('floats', () => {
  const samples = [0, -0, 1.5, -2.25, 1e300, Infinity, -Infinity, Number.NaN];
  const reference: Record<string, (a: number, b: number) => number | boolean> = {
    add: (a, b) => a + b,
    sub: (a, b) => a - b,
    mul: (a, b) => a * b,
    div: (a, b) => a / b,
    min: Math.min,
    max: Math.max,
    eq: (a, b) => a === b,
    ne: (a, b) => a !== b,
    lt: (a, b) => a < b,
    le: (a, b) => a <= b,
    gt: (a, b) => a > b,
    ge: (a, b) => a >= b,
    neg: (a) => -a,
    abs: Math.abs,
    ceil: Math.ceil,
    floor: Math.floor,
    trunc: Math.trunc,
    sqrt: Math.sqrt,
    isNaN: Number.isNaN,
  };

  test.each(Object.entries(reference))('%s', (method, expected) => {
    const result = typeof expected(1, 1) === 'boolean' ? I32 : F64;
    const { run } = instantiate(() => exported('run', [F64, F64], [result], (a, b) => a[method](b)));
    for (const a of samples)
      for (const b of samples) expect(run(a, b), `${a}, ${b}`).toBe(Number(expected(a, b)));
  });

  test('round ties to even, and saturate as integers', () => {
    const { run } = instantiate(() =>
      exported('run', [F64], [F64, I64, I64], (x) => [x.nearest(), x.toI64(), x.toI64U()]),
    );
    expect(run(2.5)).toEqual([2, 2n, 2n]);
    expect(run(-3.5)).toEqual([-4, -3n, 0n]);
    expect(run(1e30)).toEqual([1e30, 2n ** 63n - 1n, -1n]);
  });

  test('survive the trip through their bits', () => {
    const { run } = instantiate(() =>
      exported('run', [F64], [F64, F64], (x) => [x.bits().asFloat(), x.float32Bits().asFloat32()]),
    );
    expect(run(0.1)).toEqual([0.1, Math.fround(0.1)]);
  });
});

describe('memory', () => {
  const bytes = new Uint8Array(memory.buffer);

  test.each([1, 2, 4, 8])(
    'an unaligned store of %i bytes touches no others, and loads with either sign',
    (width) => {
      const { run } = instantiate(() =>
        exported('run', [], [I64, I64], () => {
          fillMemory(i32(0), 7, 16);
          integerStorage(width, true).store(i32(1), -1, 2);
          return [integerStorage(width, true).load(i32(3)), integerStorage(width, false).load(i32(3))];
        }),
      );
      expect(run()).toEqual([-1n, BigInt.asIntN(64, 256n ** BigInt(width) - 1n)]);
      expect([...bytes.subarray(2, 4 + width)]).toEqual([7, ...Array(width).fill(0xff), 7]);
    },
  );

  test('a copy may overlap its source', () => {
    bytes.set([1, 2, 3, 4, 5]);
    instantiate(() => exported('run', [], [], () => copyMemory(i32(1), i32(0), 3))).run();
    expect([...bytes.subarray(0, 5)]).toEqual([1, 1, 2, 3, 5]);
  });

  test('vectors find a byte among sixteen', () => {
    bytes.set([9, 0, 0, 9, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 9]);
    const { run } = instantiate(() =>
      exported('run', [I32], [I32], (byte) =>
        vector128.load(i32(0)).lanewise('i8x16', 'eq', V128.splat('i8x16', byte)).topBits(),
      ),
    );
    expect([run(9), run(8)]).toEqual([0b1000_0000_0000_1001, 0]);
  });

  test('a checked module reports the range of every access', () => {
    const seen: number[][] = [];
    const report = imported('report', [I32, I32], []);
    const write = () =>
      exported('run', [], [], () => {
        uint8.store(i32(10), uint8.load(i32(20), 1), 2);
        vector128.load(i32(30));
        copyMemory(i32(40), i32(50), 3);
        fillMemory(i32(60), 0, 4);
      });
    instantiate(write, { report: (...range: number[]) => seen.push(range) }, { checkAccess: report }).run();
    expect(seen.join(' ')).toBe('21,1 12,1 30,16 40,3 50,3 60,4');
  });
});

test('the low half of a wide load widens with its sign', () => {
  new BigInt64Array(memory.buffer)[0] = 0x1234_5678_ffff_fffen;
  const { run } = instantiate(() =>
    exported('run', [I32], [I64], (address) => integerStorage(8, true).load(address).toI32().toI64()),
  );
  expect(run(0)).toBe(-2n);
});
