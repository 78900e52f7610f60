import { body } from './body.ts';
import type { Cell } from './control.ts';
import { checkAccess } from './module.ts';
import { V128 } from './simd.ts';
import { apply, coerce, F64, I32, I64, type Kind, type Like, type Value } from './values.ts';

/** No alignment is promised, and no offset given. */
const NO_OFFSET = [0, 0];

/** A way of keeping a value in memory. Nothing needs to be aligned. */
export class Storage<T extends Value> {
  readonly kind: Kind<T>;
  readonly bytes: number;
  private readonly loads: string;
  private readonly stores: string;

  constructor(kind: Kind<T>, bytes: number, sign?: 's' | 'u') {
    this.kind = kind;
    this.bytes = bytes;
    this.loads = sign === undefined ? `${kind.type}.load` : `${kind.type}.load${bytes * 8}_${sign}`;
    this.stores = sign === undefined ? `${kind.type}.store` : `${kind.type}.store${bytes * 8}`;
  }

  load(address: I32, offset = 0): T {
    return apply(this.kind, this.loads, [this.place(address, offset)], NO_OFFSET);
  }

  store(address: I32, value: Like<T>, offset = 0): void {
    this.place(address, offset).push();
    coerce(this.kind, value).push();
    body().emit(this.stores, NO_OFFSET);
  }

  at(address: I32, offset = 0): Cell<T> {
    return { get: () => this.load(address, offset), set: (value) => this.store(address, value, offset) };
  }

  /** One element of the array that starts at `base`. */
  element(base: I32, index: I32): Cell<T> {
    return this.at(base.add(this.bytes === 1 ? index : index.mul(this.bytes)));
  }

  /** The offset is added here: where V8 checks bounds in code, each offset in an instruction has its own limit. */
  private place(address: I32, offset: number): I32 {
    const place = offset === 0 ? coerce(I32, address) : address.add(offset);
    checkAccess(place, this.bytes);
    return place;
  }
}

export const uint8: Storage<I32> = new Storage(I32, 1, 'u');
export const uint16: Storage<I32> = new Storage(I32, 2, 'u');
export const uint32: Storage<I32> = new Storage(I32, 4);
export const int64: Storage<I64> = new Storage(I64, 8);
export const float64: Storage<F64> = new Storage(F64, 8);
export const vector128: Storage<V128> = new Storage(V128, 16);

/** An integer of 1, 2, 4 or 8 bytes that is widened to 64 bits as it is loaded. */
export function integerStorage(bytes: number, signed: boolean): Storage<I64> {
  return bytes === 8 ? int64 : new Storage(I64, bytes, signed ? 's' : 'u');
}

/** Copies exactly `length` bytes; the ranges may overlap. It costs a call into the runtime. */
export function copyMemory(target: I32, source: I32, length: Like<I32>): void {
  checkAccess(target, length);
  checkAccess(source, length);
  for (const operand of [target, source, coerce(I32, length)]) operand.push();
  body().emit('memory.copy', [0, 0]);
}

export function fillMemory(target: I32, byte: Like<I32>, length: Like<I32>): void {
  checkAccess(target, length);
  for (const operand of [target, coerce(I32, byte), coerce(I32, length)]) operand.push();
  body().emit('memory.fill', [0]);
}
