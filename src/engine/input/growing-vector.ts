import {
  type ColumnBuffers,
  hasViews,
  offsetBytes,
  rowBytes,
  totalLength,
} from '../../arrow/read/record-batch.ts';
import { SwissaggError } from '../../core/errors.ts';
import type { ColumnLayout, Vector } from '../../core/vectors.ts';
import type { Arena } from '../../memory/arena.ts';
import type { Session } from '../session.ts';
import { bufferOfView, mergeValidity, stringRange, VIEW } from './buffers.ts';
import { GrowingBuffer } from './growing-buffer.ts';
import type { Holding } from './holding.ts';
import type { Store } from './stores.ts';

const MAX_DATA_BYTES = 2 ** 31 - 1;
const NO_SUCH_BUFFER = 2 ** 32 - 1;

/** A column that batches are appended to, in amortised linear time. What was faulty in them stays faulty. */
export class GrowingVector {
  rows = 0;
  private readonly arena: Arena;
  private readonly layout: ColumnLayout;
  private readonly validity: GrowingBuffer;
  private readonly values: GrowingBuffer;
  private readonly data: GrowingBuffer;

  constructor(session: Session, layout: ColumnLayout) {
    this.arena = session.lease.arena;
    this.layout = layout;
    this.validity = new GrowingBuffer(session);
    this.values = new GrowingBuffer(session);
    this.data = new GrowingBuffer(session);
  }

  get bytes(): number {
    return this.validity.length + this.values.length + this.data.length;
  }

  append(store: Store, buffers: ColumnBuffers): void {
    const { rows, validity, values } = buffers;
    if (validity.length > 0) {
      if (this.validity.length === 0) this.appendBits(this.validity, 0, this.rows);
      this.appendBits(this.validity, this.rows, rows, mergeValidity(store, validity, 0, rows));
    } else if (this.validity.length > 0) this.appendBits(this.validity, this.rows, rows);

    const width = rowBytes(this.layout);
    if (offsetBytes(this.layout) > 0) this.appendStrings(store, buffers, width);
    else if (Number.isInteger(width)) {
      const address = this.values.extend(rows * width);
      store.copy(values.position, rows * width, this.arena, address);
      if (hasViews(this.layout)) this.appendViewData(store, buffers, address);
    } else this.appendBits(this.values, this.rows, rows, store.read(values.position, Math.ceil(rows / 8)));
    this.rows += rows;
  }

  /** The rows so far. They stay as they are for as long as `holding` lives. */
  snapshot(holding: Holding): Vector {
    for (const buffer of [this.validity, this.values, this.data]) holding.keep(buffer.holding);
    const vector = { validity: this.validity.address, values: this.values.address };
    const { address, length } = this.data;
    if (offsetBytes(this.layout) > 0) return { ...vector, data: { address, length } };
    if (!hasViews(this.layout)) return vector;
    const table = holding.allocate(8);
    this.arena.words.set([address, length], table >>> 2);
    return { ...vector, data: { address: table, length: 1 } };
  }

  release(): void {
    for (const buffer of [this.validity, this.values, this.data]) buffer.holding.release();
  }

  /** Without `source`, the bits are ones. */
  private appendBits(target: GrowingBuffer, used: number, count: number, source?: Buffer): void {
    target.extend(Math.ceil((used + count) / 8) - target.length);
    const { bytes } = this.arena;
    const start = target.address + Math.floor(used / 8);
    const shift = used % 8;
    let carry = bytes[start]! & ((1 << shift) - 1);
    for (let i = 0; start + i < target.address + target.length; i++) {
      carry |= (source?.[i] ?? 0xff) << shift;
      bytes[start + i] = carry;
      carry >>= 8;
    }
  }

  private appendStrings(store: Store, buffers: ColumnBuffers, width: number): void {
    const { arena } = this;
    const { rows, values, data } = buffers;
    const base = this.data.length;
    // Read apart from the rest, since in the arena the first offset is the last of the rows before.
    const offsets = store.read(values.position, (rows + 1) * width);
    const range = stringRange(buffers, offsets, 0, rows);
    if (this.rows === 0) {
      const first = this.values.extend(width, offsets.length);
      arena.bytes.fill(0, first, first + width);
    }
    const address = this.values.extend(rows * width);
    arena.write(address, offsets.subarray(width));
    store.copy(data[0]!.position + range.position, range.length, arena, this.extendData(range.length));
    if (base === range.position) return;
    for (let at = address; at < address + rows * width; at += width) {
      if (width === 4) arena.words[at >>> 2]! += base - range.position;
      else arena.view.setBigInt64(at, arena.view.getBigInt64(at, true) + BigInt(base - range.position), true);
    }
  }

  /** Joins the data buffers into one, and points the views at `address` there. */
  private appendViewData(store: Store, { rows, data }: ColumnBuffers, address: number): void {
    const { words } = this.arena;
    let base = this.data.length;
    this.extendData(totalLength(data));
    const bases = data.map(({ position, length }) => {
      store.copy(position, length, this.arena, this.data.address + base);
      base += length;
      return base - length;
    });
    for (let row = 0, at = address >>> 2; row < rows; row++, at += VIEW.words) {
      if (words[at + VIEW.length]! <= VIEW.maxInline) continue;
      const index = bufferOfView(words, at, data);
      words[at + VIEW.buffer] = index === undefined ? NO_SUCH_BUFFER : 0;
      if (index !== undefined) words[at + VIEW.offset]! += bases[index]!;
    }
  }

  private extendData(bytes: number): number {
    if (this.data.length + bytes <= MAX_DATA_BYTES) return this.data.extend(bytes);
    throw new SwissaggError(
      'limit_exceeded',
      'A dictionary may hold 2 GiB of strings. Send the column as plain strings.',
    );
  }
}
