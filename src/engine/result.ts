import { constants } from 'node:buffer';
import { toChunks, writeIpc } from '../arrow/write/index.ts';
import { SwissaggError } from '../core/errors.ts';
import type { Field } from '../core/schema.ts';
import type { ResultBatch } from '../core/vectors.ts';
import type { Plan } from '../sql/plan.ts';
import type { Result, Statistics, Stream } from './api.ts';
import type { Session } from './session.ts';
import { emptyBatch, freeBatch, loadBatch, viewColumn, type WrittenBatch } from './written.ts';

/** Batches that go out as one Arrow stream. */
export interface Part {
  readonly batches: readonly WrittenBatch[];
  readonly metadata?: ReadonlyMap<string, string>;
  readonly bucket?: number;
}

/** Written batches, which keep their session open until they are released. */
export class ArenaResult implements Result {
  readonly fields: readonly Field[];
  readonly plan: Plan;
  readonly rows: number;
  readonly statistics: Statistics;
  private readonly session: Session;
  private readonly parts: readonly Part[];

  constructor(
    session: Session,
    about: Pick<Result, 'fields' | 'plan' | 'statistics'>,
    parts: readonly Part[],
  ) {
    this.session = session;
    this.fields = about.fields;
    this.plan = about.plan;
    this.statistics = about.statistics;
    this.parts = parts;
    this.rows = rowsIn(parts.flatMap(({ batches }) => batches));
  }

  *batches(): Iterable<ResultBatch> {
    for (const { batches } of this.parts) yield* this.read(batches);
  }

  streams(): Stream[] {
    return this.parts.map(({ batches, metadata, bucket }) => ({
      bucket,
      metadata,
      pieces: () => writeIpc(this.fields, this.read(batches), { metadata }),
    }));
  }

  release(): void {
    this.session.close();
  }

  private *read(batches: readonly WrittenBatch[]): Iterable<ResultBatch> {
    const { session } = this;
    const { lease } = session;
    const types = this.fields.map(({ type }) => type);
    for (const stored of batches.length > 0 ? batches : [emptyBatch(types)]) {
      session.throwIfStopped();
      const batch = stored.extent ? loadBatch(lease, session.spillFile(), types, stored) : stored;
      yield {
        rows: batch.rows,
        columns: batch.vectors.map((vector, i) => viewColumn(lease.arena, types[i]!, vector)),
      };
      if (batch !== stored && !session.isStopped) freeBatch(lease, types, batch);
    }
  }
}

export function rowsIn(batches: readonly WrittenBatch[]): number {
  return batches.reduce((sum, { rows }) => sum + rows, 0);
}

/** The size of these streams together, which is known before any is sent. */
export function byteLengthOf(streams: readonly Stream[]): number {
  let bytes = 0;
  for (const stream of streams) for (const piece of stream.pieces()) bytes += piece.length;
  return bytes;
}

/** The streams back to back, in chunks that are the caller's to keep. */
export function chunksOf(streams: readonly Stream[], length?: number): Iterable<Uint8Array> {
  function* pieces(): Iterable<Uint8Array> {
    for (const stream of streams) yield* stream.pieces();
  }
  return toChunks(pieces(), length);
}

/** The streams back to back, in memory of their own. Out of shared memory, only `fill` copies at full speed. */
function toBytes(streams: readonly Stream[]): Uint8Array {
  const length = byteLengthOf(streams);
  if (length > constants.MAX_LENGTH) {
    throw new SwissaggError(
      'limit_exceeded',
      `The result has ${length} bytes, too many for one buffer. Take it as a stream.`,
    );
  }
  const whole = Buffer.allocUnsafeSlow(length);
  let end = 0;
  for (const stream of streams) {
    for (const piece of stream.pieces()) {
      if (piece.length > 0) whole.fill(piece, end, end + piece.length);
      end += piece.length;
    }
  }
  return new Uint8Array(whole.buffer, 0, end);
}

/** Releases the result. */
export function bytesOf(result: Result): Uint8Array {
  try {
    return toBytes(result.streams());
  } finally {
    result.release();
  }
}
