import { type F64, float64, type I32, type I64, i32, int64, onEntry, perModule } from '../../wasm/index.ts';
import { context } from './context.ts';

/**
 * What a kernel needs besides its code. Literals and messages live here, so no text of the user's enters
 * the module, and queries that differ only in their literals share one compiled module.
 */
export class ConstantPool {
  private readonly pieces: Uint8Array[] = [];
  private length = 0;
  /** Descriptions for host functions: anything that `structuredClone` copies. */
  readonly resources: unknown[] = [];

  add(bytes: Uint8Array): number {
    const offset = this.length;
    const padding = new Uint8Array(-bytes.length & 7);
    this.pieces.push(bytes, padding);
    this.length += bytes.length + padding.length;
    return offset;
  }

  toBytes(): Uint8Array {
    return new Uint8Array(Buffer.concat(this.pieces));
  }
}

export function constantPool(): ConstantPool {
  return perModule(ConstantPool, () => new ConstantPool());
}

/** The address of a read-only copy of `data`. Passing the same object again gives the same copy. */
export function constantBytes(data: ArrayBufferView): I32 {
  const bytes = new Uint8Array(data.buffer, data.byteOffset, data.byteLength);
  const offset = perModule(data, () => constantPool().add(bytes));
  return onEntry(data, () => context('constants').add(offset));
}

export function constantInteger(value: bigint | number): I64 {
  const data = BigInt64Array.of(BigInt.asIntN(64, BigInt(value)));
  return onEntry(Symbol(), () => int64.load(constantBytes(data)));
}

export function constantFloat(value: number): F64 {
  return onEntry(Symbol(), () => float64.load(constantBytes(Float64Array.of(value))));
}

/** The index under which host functions find `description`. */
export function resource(description: unknown): I32 {
  return i32(constantPool().resources.push(description) - 1);
}
