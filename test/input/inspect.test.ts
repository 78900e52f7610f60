import { isUtf8 } from 'node:buffer';
import { afterAll, describe, expect, test } from 'vitest';
import { inspect } from '../../src/kernel/inspect/index.ts';
import { encodeArray } from '../support/encode.ts';
import { Random } from '../support/random.ts';
import { column, TYPES } from '../support/table.ts';
import { openSession } from './session.ts';

const session = openSession();
const { arena } = session.lease;
const SLOT = 2 ** 14;
const base = session.lease.allocate(5 * SLOT);
afterAll(() => session.close());

/** What follows a buffer is noise, as in recycled pages. */
function put(slot: number, bytes: Uint8Array): number {
  const address = base + slot * SLOT;
  arena.bytes.fill(0xbf, address, address + bytes.length + 64);
  arena.write(address, bytes);
  return bytes.length === 0 && slot === 0 ? 0 : address;
}

function outcome(...args): number | 'refused' {
  try {
    return inspect(arena, 'k', ...args);
  } catch (error) {
    if (error.code === 'invalid_arrow') return 'refused';
    throw error;
  }
}

function vectorOf(values, layout) {
  const { buffers } = encodeArray(column(TYPES.binary, values, layout));
  const [validity, slots, ...data] = buffers.map((bytes, slot) => put(slot, bytes));
  if (layout !== 'view')
    return { validity, values: slots, data: { address: data[0], length: buffers[2].length } };
  const table = Uint32Array.from(data.flatMap((address, i) => [address, buffers[2 + i].length]));
  return { validity, values: slots, data: { address: put(4, new Uint8Array(table.buffer)), length: 2 } };
}

describe.each([
  ['plain', undefined],
  ['large', 'offsets64'],
  ['view', 'views'],
])('%s strings', (layout, strings) => {
  test("are text exactly when Node's decoder says so", () => {
    const random = new Random(3);
    const leads = [
      0x41, 0x7f, 0x80, 0xc0, 0xc1, 0xc2, 0xdf, 0xe0, 0xe1, 0xec, 0xed, 0xee, 0xef, 0xf0, 0xf1, 0xf3, 0xf4,
      0xf5, 0xf8, 0xff,
    ];
    const seconds = [0x00, 0x7f, 0x80, 0x8f, 0x90, 0x9f, 0xa0, 0xbf, 0xc2];
    const tails = [[], [0x80], [0xbf, 0x80], [0x80, 0x80, 0x80], [0x41, 0x80], [0x80, 0xc2]];
    const sequences = leads.flatMap((lead) => [
      [lead],
      ...seconds.flatMap((second) => tails.map((tail) => [lead, second, ...tail])),
    ]);
    for (const sequence of [...sequences, ...sequences, ...sequences]) {
      const [before, after] = [random.pick([0, 9, 12, 13, 14, 15, 16, 130]), random.pick([0, 0, 1, 20])];
      const bytes = Buffer.concat([
        Buffer.alloc(before, 'a'),
        Buffer.from(sequence),
        Buffer.alloc(after, 'z'),
      ]);
      const cut = random.chance(0.3) ? before + random.below(sequence.length) : bytes.length;
      const values = [bytes.subarray(0, cut), bytes.subarray(cut)];
      const expected = values.every((value) => isUtf8(value)) ? Math.max(cut, bytes.length - cut) : 'refused';
      expect(
        outcome({ type: TYPES.string, strings }, vectorOf(values, layout), 0, 2),
        bytes.toString('hex'),
      ).toBe(expected);
    }
  });

  test('give the longest of just the rows asked about', () => {
    for (let odd = 0; odd < 400; odd += 3) {
      const length = odd % 2 ? 11 : 300;
      const values = Array.from({ length: 400 }, (_, row) => Buffer.alloc(row === odd ? length : 2, 0xff));
      const longest = outcome({ type: TYPES.binary, strings }, vectorOf(values, layout), 64, 391);
      expect(longest).toBe(odd >= 64 && odd < 391 ? length : 2);
    }
  });

  test('are refused whichever byte of whichever row points far away', () => {
    const width = { plain: 4, large: 8, view: 16 }[layout];
    const values = Array(70).fill(Buffer.from('ab'));
    for (let row = 0; row < values.length; row++) {
      for (let byte = 1; byte < (layout === 'view' ? 4 : width); byte++) {
        const vector = vectorOf(values, layout);
        arena.bytes[vector.values + row * width + byte] = row % 2 ? 0x01 : 0x80;
        expect(outcome({ type: TYPES.binary, strings }, vector, 0, values.length)).toBe('refused');
      }
    }
  });
});

test("a later morsel cannot reach before its slice's first offset", () => {
  const offsets = Int32Array.from({ length: 129 }, (_, row) => (row === 0 ? 100 : row));
  const vector = {
    validity: 0,
    values: put(1, new Uint8Array(offsets.buffer)),
    data: { address: base, length: 128 },
  };
  expect(outcome({ type: TYPES.binary }, vector, 64, 128)).toBe('refused');
});

test.each(Object.entries(TYPES).filter(([, type]) => type.kind === 'integer'))(
  '%s indices must name an entry, except under a null',
  (_, indices) => {
    const length = 200;
    const dictionary = { id: 1, length, longest: 7, validity: 0, values: 0 };
    const limit = indices.signed && indices.bits === 8 ? 128n : BigInt(length);
    for (const index of [
      limit - 1n,
      limit,
      -1n,
      1n << BigInt(indices.bits - 1),
      (1n << BigInt(indices.bits - 2)) + 150n,
    ]) {
      for (let odd = 0; odd < 150; odd += 7) {
        const { buffers } = encodeArray(
          column(
            indices,
            Array.from({ length: 150 }, (_, row) => (row === odd ? index : 1n)),
          ),
        );
        const bitmap = Buffer.alloc(19, 0xff);
        const check = () =>
          outcome(
            { type: TYPES.string, indices },
            { validity: put(0, bitmap), values: put(1, buffers[1]), dictionary },
            0,
            150,
          );
        expect(check()).toBe(index >= 0n && index < limit ? 7 : 'refused');
        bitmap[odd >> 3] ^= 1 << (odd & 7);
        expect(check()).toBe(7);
      }
    }
  },
);
