import {
  type Cell,
  I32,
  type I64,
  i32,
  i64,
  increment,
  routine,
  variable,
  when,
} from '../../../wasm/index.ts';
import { failIf } from '../../runtime/host.ts';
import { allocateScratch } from '../../runtime/region.ts';
import { copyPadded } from '../../values/bytes.ts';
import type { Bytes } from '../../values/value.ts';

const LONGEST_STRING = 2 ** 30;

/** The length of a string that is about to be made. */
export function checkLength(length: I64): I32 {
  failIf(length.gtU(LONGEST_STRING), 'limit_exceeded', 'A computed string would be longer than 1 GiB.');
  return length.toI32();
}

/** The bytes from `from` up to `to`, which lie within the text. */
export function slice({ address, length }: Bytes, from: I32, to: I32 = length): Bytes {
  return { address: address.add(from), length: to.sub(from) };
}

export function bytesVariable(initial: Bytes): { get(): Bytes; set(value: Bytes): void } {
  const [address, length] = [variable(initial.address), variable(initial.length)];
  return {
    get: () => ({ address: address.get(), length: length.get() }),
    set: (value) => {
      address.set(value.address);
      length.set(value.length);
    },
  };
}

export const EMPTY: Bytes = { address: i32(0), length: i32(0) };

export function chooseBytes(condition: I32, ifTrue: () => Bytes, ifFalse: () => Bytes): Bytes {
  const result = bytesVariable(EMPTY);
  when(
    condition,
    () => result.set(ifTrue()),
    () => result.set(ifFalse()),
  );
  return result.get();
}

export function concatenate(pieces: readonly Bytes[]): Bytes {
  const length = checkLength(pieces.reduce((sum, piece) => sum.add(piece.length.toI64U()), i64(0)));
  const address = allocateScratch(length);
  let cursor = address;
  for (const piece of pieces) {
    copyPadded(cursor, piece);
    cursor = cursor.add(piece.length);
  }
  return { address, length };
}

/** Moves a string to where `extra` more bytes fit, and as many again. Returns its address and its room. */
const regrow = routine('regrowString', [I32, I32, I32], [I32, I32], (address, length, extra): [I32, I32] => {
  const room = checkLength(length.toI64U().add(extra.toI64U())).add(length);
  const target = allocateScratch(room);
  copyPadded(target, { address, length });
  return [target, room];
});

/** A string whose length is not known in advance. Nothing else may allocate while it grows. */
export class StringBuilder {
  private readonly address: Cell<I32>;
  private readonly length = variable(i32(0));
  private readonly room: Cell<I32>;

  constructor(room: I32) {
    this.address = variable(allocateScratch(room));
    this.room = variable(room);
  }

  append(piece: Bytes): void {
    when(piece.length.gtU(this.room.get().sub(this.length.get())), () => {
      const [address, room] = regrow(this.address.get(), this.length.get(), piece.length);
      this.address.set(address);
      this.room.set(room);
    });
    copyPadded(this.address.get().add(this.length.get()), piece);
    increment(this.length, piece.length);
  }

  get(): Bytes {
    return { address: this.address.get(), length: this.length.get() };
  }
}
