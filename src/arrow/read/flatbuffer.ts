import { malformed } from '../../core/malformed.ts';

export function tooFewBuffers(): Error {
  return malformed('A batch has fewer columns or buffers than its schema implies');
}

function check(bytes: Buffer, position: number, length: number): number {
  if (position < 0 || position + length > bytes.length) throw malformed('The metadata points outside itself');
  return position;
}

function int16At(bytes: Buffer, position: number): number {
  return ((bytes[check(bytes, position, 2)]! | (bytes[position + 1]! << 8)) << 16) >> 16;
}

function int32At(bytes: Buffer, position: number): number {
  const low = bytes[check(bytes, position, 4)]! | (bytes[position + 1]! << 8);
  return low | (bytes[position + 2]! << 16) | (bytes[position + 3]! << 24);
}

/** Inexact past 2^53, where every length is refused anyway. */
export function int64At(bytes: Buffer, position: number): number {
  return (int32At(bytes, position) >>> 0) + int32At(bytes, position + 4) * 2 ** 32;
}

function follow(bytes: Buffer, position: number): number {
  return position + (int32At(bytes, position) >>> 0);
}

/** A FlatBuffers table whose every access is checked. Fields go by their number in Arrow's `.fbs` files. */
export class FlatTable {
  private readonly bytes: Buffer;
  readonly position: number;
  private readonly vtable: number;
  private readonly vtableBytes: number;

  /** The table that the offset at `pointer` leads to: by default, the root. */
  constructor(bytes: Buffer, pointer = 0) {
    this.bytes = bytes;
    this.position = follow(bytes, pointer);
    this.vtable = this.position - int32At(bytes, this.position);
    this.vtableBytes = int16At(bytes, this.vtable) & 0xffff;
  }

  uint8(field: number): number {
    const at = this.find(field);
    return at === 0 ? 0 : this.bytes[check(this.bytes, at, 1)]!;
  }

  int16(field: number, absent = 0): number {
    const at = this.find(field);
    return at === 0 ? absent : int16At(this.bytes, at);
  }

  int32(field: number, absent = 0): number {
    const at = this.find(field);
    return at === 0 ? absent : int32At(this.bytes, at);
  }

  int64(field: number): number {
    const at = this.find(field);
    return at === 0 ? 0 : int64At(this.bytes, at);
  }

  bigInt64(field: number): bigint {
    const at = this.find(field);
    return at === 0 ? 0n : this.bytes.readBigInt64LE(check(this.bytes, at, 8));
  }

  string(field: number): string {
    const { start, length } = this.vector(field, 1);
    return this.bytes.toString('utf8', start, start + length);
  }

  table(field: number): FlatTable | undefined {
    const at = this.find(field);
    return at === 0 ? undefined : new FlatTable(this.bytes, at);
  }

  *tables(field: number): Iterable<FlatTable> {
    const { start, length } = this.vector(field, 4);
    for (let i = 0; i < length; i++) yield new FlatTable(this.bytes, start + 4 * i);
  }

  /** A vector of scalars or structs, each `stride` bytes long. An absent one is empty. */
  vector(field: number, stride: number): FlatVector {
    const at = this.find(field);
    if (at === 0) return new FlatVector(this.bytes, 0, 0, stride);
    const start = follow(this.bytes, at) + 4;
    const length = int32At(this.bytes, start - 4) >>> 0;
    return new FlatVector(this.bytes, check(this.bytes, start, length * stride), length, stride);
  }

  /** Where a field lies, or 0 if it is absent. */
  private find(field: number): number {
    const slot = 4 + 2 * field;
    const offset = slot < this.vtableBytes ? int16At(this.bytes, this.vtable + slot) & 0xffff : 0;
    return offset === 0 ? 0 : this.position + offset;
  }
}

export class FlatVector {
  readonly start: number;
  readonly length: number;
  private readonly bytes: Buffer;
  private readonly stride: number;

  constructor(bytes: Buffer, start: number, length: number, stride: number) {
    this.bytes = bytes;
    this.start = start;
    this.length = length;
    this.stride = stride;
  }

  int32(index: number, offset: number): number {
    return int32At(this.bytes, this.locate(index) + offset);
  }

  int64(index: number, offset = 0): number {
    return int64At(this.bytes, this.locate(index) + offset);
  }

  private locate(index: number): number {
    if (index >= this.length) throw tooFewBuffers();
    return this.start + index * this.stride;
  }
}
