import {
  type Callable,
  forRange,
  I32,
  i32,
  increment,
  loopWhile,
  routine,
  uint8,
  uint32,
  variable,
  vector128,
  when,
} from '../../../wasm/index.ts';
import { hostFunction } from '../../runtime/host.ts';
import { allocateScratch, returnScratch } from '../../runtime/region.ts';
import { struct } from '../../runtime/struct.ts';
import type { Bytes } from '../../values/value.ts';
import { cached } from '../lane-memory.ts';
import { checkLength, chooseBytes } from './build.ts';
import { characterWidth, firstBytes, hasHighBit, splat, VECTOR_BYTES } from './utf8.ts';

export type LetterCase = 'lower' | 'upper';

const LETTERS = 26;
const CASE_BIT = 0x20;
const FIRST_CHANGED = { lower: 'A'.charCodeAt(0), upper: 'a'.charCodeAt(0) };

/** Each character maps to one character, whatever stands around it. */
export function changeCaseOf(text: string, to: LetterCase): string {
  return text.replace(/./gsu, (character) => {
    if (to === 'lower') return character === 'İ' ? 'i' : character.toLowerCase();
    if (character === 'ß') return 'ẞ';
    const upper = character.toUpperCase();
    if ([...upper].length === 1) return upper;
    // A Greek letter with an iota below has a capital that keeps it there.
    const [base, ...marks] = character.normalize('NFD');
    const capital = (base!.toUpperCase() + marks.join('')).normalize('NFC');
    return marks.includes('\u0345') && capital.length === 1 ? capital : character;
  });
}

/** Both characters are their UTF-8 bytes. */
const Mapping = struct('character', 'changed', 'width');

const fillMapping = hostFunction(
  'changeCase',
  [I32, I32, I32],
  [],
  ({ lease }, character, toUpper, entry) => {
    const bytes = Buffer.from(Uint32Array.of(character).buffer, 0, 4 - (Math.clz32(character) >> 3));
    const text = bytes.toString();
    const changed = text.includes('\ufffd')
      ? bytes
      : Buffer.from(changeCaseOf(text, toUpper ? 'upper' : 'lower'));
    const mapping = Mapping.view(lease.arena, entry >>> 0);
    mapping.changed = changed.readUIntLE(0, changed.length);
    mapping.width = changed.length;
  },
);

function unicodeRoutine(to: LetterCase): Callable<[typeof I32, typeof I32], [typeof I32, typeof I32]> {
  return routine(to, [I32, I32], [I32, I32], (address, length) => {
    // Two bytes can become three, and no character grows more.
    const start = allocateScratch(checkLength(length.toI64U().mul(3).shrU(1)));
    const [source, target, end] = [variable(address), variable(start), address.add(length)];
    const copyAscii = (byte: I32): void => {
      uint8.store(target.get(), byte.xor(byte.sub(FIRST_CHANGED[to]).ltU(LETTERS).mul(CASE_BIT)));
      increment(source);
      increment(target);
    };
    const copyOther = (): void => {
      const width = characterWidth(source.get(), end);
      const character = uint32.load(source.get()).and(i32(-1).shrU(i32(32).sub(width.shl(3))));
      const cache = { name: to, entries: 4096, entryBytes: Mapping.bytes };
      const fill = (entry: I32): void => fillMapping(character, Number(to === 'upper'), entry);
      const mapping = Mapping.at(cached(cache, character, character.mul(0x9e37_79b1).shrU(20), fill));
      uint32.store(target.get(), mapping.changed.get());
      increment(source, width);
      increment(target, mapping.width.get());
    };
    loopWhile(
      () => source.get().ltU(end),
      () => {
        const byte = uint8.load(source.get());
        when(byte.ltU(0x80), () => copyAscii(byte), copyOther);
      },
    );
    returnScratch(target.get());
    return [start, target.get().sub(start)];
  });
}

const UNICODE = { lower: unicodeRoutine('lower'), upper: unicodeRoutine('upper') };

export function changeCase({ address, length }: Bytes, to: LetterCase): Bytes {
  const target = allocateScratch(length);
  const seen = variable(splat(0));
  forRange(0, length, VECTOR_BYTES, (at) => {
    const bytes = vector128.load(address.add(at));
    const changes = bytes
      .lanewise('i8x16', 'sub', splat(FIRST_CHANGED[to]))
      .lanewise('i8x16', 'lt_u', splat(LETTERS));
    vector128.store(target.add(at), bytes.xor(changes.and(splat(CASE_BIT))));
    seen.set(seen.get().or(firstBytes(bytes, length.sub(at))));
  });
  const inUnicode = (): Bytes => {
    returnScratch(target);
    const [start, size] = UNICODE[to](address, length);
    return { address: start, length: size };
  };
  return chooseBytes(hasHighBit(seen.get()), inUnicode, () => ({ address: target, length }));
}
