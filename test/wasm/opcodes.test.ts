import { expect, test } from 'vitest';
import loadWabt from 'wabt';
import { float64, signed, unsigned } from '../../src/wasm/binary.ts';
import { OPCODES } from '../../src/wasm/opcodes.ts';

const wabt = await loadWabt();

/** The bytes that wabt assembles from these instructions. They need not be well typed. */
function assemble(instructions: string) {
  const module = wabt.parseWat(
    '',
    `(module (memory 1) (global (mut i32) (i32.const 0)) (func (param i32) nop nop nop ${instructions}))`,
  );
  const bytes = Buffer.from(module.toBinary({}).buffer);
  module.destroy();
  const nops = Buffer.of(1, 1, 1);
  const noLocals = Buffer.of(0, ...nops);
  return [...bytes.subarray(bytes.indexOf(noLocals) + noLocals.length, -1)];
}

const IMMEDIATES: [RegExp, string][] = [
  [/^(block|loop|if)$/, 'end'],
  [/^v128\.const$/, 'i64x2 0 0'],
  [/shuffle$/, '0 '.repeat(16)],
  [/^(br|br_if|br_table|call)$|^(local|global)\.|\.const$|_lane/, '0'],
];

const closers = ['else', 'end'];

test.each([...OPCODES].filter(([name]) => !closers.includes(name)))('%s', (name, opcode) => {
  const immediates = IMMEDIATES.find(([pattern]) => pattern.test(name))?.[1] ?? '';
  expect(assemble(`${name} ${immediates}`).slice(0, opcode.length)).toEqual(opcode);
});

test('else and end', () => {
  const [, , , otherwise, , end] = assemble('if nop else nop end');
  expect([[otherwise], [end]]).toEqual(closers.map((name) => OPCODES.get(name)));
});

test('no two instructions share an opcode', () => {
  expect(new Set([...OPCODES.values()].map(String)).size).toBe(OPCODES.size);
});

test('immediates are encoded as wabt encodes them, on both sides of every change of length', () => {
  for (let bit = 0n; bit < 63n; bit++) {
    for (const value of [(1n << bit) - 1n, 1n << bit, -(1n << bit), -(1n << bit) - 1n]) {
      expect(signed(value)).toEqual(assemble(`i64.const ${value}`).slice(1));
    }
  }
  for (let bit = 0; bit < 32; bit++) {
    for (const value of [2 ** bit, 2 ** (bit + 1) - 1]) {
      expect(unsigned(value)).toEqual(assemble(`i32.load offset=${value}`).slice(2));
    }
  }
  for (const value of [0.1, -1e300, Number.MIN_VALUE]) {
    expect(float64(value)).toEqual(assemble(`f64.const ${value}`).slice(1));
  }
});
