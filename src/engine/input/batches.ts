import { setImmediate } from 'node:timers/promises';
import { LIMITS, MIB } from '../../arrow/read/limits.ts';
import { type Column, type Schema, shapeOf } from '../../arrow/read/schema.ts';
import { SwissaggError } from '../../core/errors.ts';
import type { ColumnPath } from '../../core/schema.ts';
import type { Batch } from '../../core/vectors.ts';
import type { Session } from '../session.ts';
import { Assembler, type DataMessage } from './assembler.ts';
import { type Decompression, startDecompression } from './decompress.ts';
import type { Messages } from './messages.ts';

/** How far decompression runs ahead of the consumer, for each thread. */
const AHEAD = { messages: 4, bytes: 4 * MIB };
/** Input that is at hand never waits, and a long run of tiny messages would keep other requests waiting. */
const MESSAGES_PER_TURN = 1024;

export async function* readBatches(
  session: Session,
  messages: Messages,
  paths: readonly ColumnPath[],
  onStream?: (metadata: Schema['metadata']) => void,
): AsyncIterable<Batch> {
  let assembler = new Assembler(session, messages.schema, paths);
  const pending: (Decompression & { message: DataMessage })[] = [];
  let rows = 0;

  const isFarAhead = (): boolean =>
    pending.length >= AHEAD.messages * session.threads ||
    pending.reduce((total, { bytes }) => total + bytes, 0) >=
      Math.min(AHEAD.bytes * session.threads, session.budget / 16);
  const acceptOldest = async (): Promise<Iterable<Batch>> => {
    const { message, done } = pending.shift()!;
    return assembler.accept(message, await done);
  };

  for (let count = 1; ; count++) {
    if (count % MESSAGES_PER_TURN === 0) await setImmediate();
    session.throwIfStopped();
    const message = await messages.next();
    if (message === undefined || message.kind === 'schema') {
      if (message) (await messages.body(message, [])).release();
      while (pending.length > 0) yield* await acceptOldest();
      yield* assembler.finish();
      if (message === undefined) return;
      onStream?.(message.schema.metadata);
      checkSameColumns(messages.schema, message.schema);
      assembler = new Assembler(session, message.schema, paths);
      continue;
    }
    const selection = assembler.select(message);
    const { store, release } = await messages.body(message, selection?.extents ?? []);
    session.throwIfStopped();
    if (selection === undefined) {
      release();
      continue;
    }
    rows += selection.rows;
    checkRowCount(rows, messages.bytesSeen);
    const body = { store, release, selection };
    if (selection.codec && selection.extents.length > 0) {
      pending.push({ message, ...startDecompression(session, body, selection.codec) });
      while (isFarAhead()) yield* await acceptOldest();
    } else {
      while (pending.length > 0) yield* await acceptOldest();
      // Not `yield*`, which would cost each tiny batch several promises.
      for (const batch of assembler.accept(message, body)) yield batch;
    }
  }
}

function checkRowCount(rows: number, bytes: number): void {
  if (rows <= LIMITS.freeRows + LIMITS.rowsPerByte * bytes) return;
  throw new SwissaggError(
    'limit_exceeded',
    `The input claims ${rows} rows in ${bytes} bytes. The limit is ${LIMITS.freeRows} rows, and ${LIMITS.rowsPerByte} more for each byte. Send it in parts.`,
  );
}

/** Streams that come back to back may differ in metadata, nullability and dictionary ids. */
function checkSameColumns(first: Schema, later: Schema): void {
  if (first.fields === later.fields) return;
  const describe = (column: Column | undefined): string => JSON.stringify(column && shapeOf(column));
  const longer = later.columns.length > first.columns.length ? later : first;
  const odd = longer.columns.find((_, i) => describe(first.columns[i]) !== describe(later.columns[i]));
  if (odd === undefined) return;
  throw new SwissaggError(
    'invalid_arrow',
    `A later stream differs from the first at column ${JSON.stringify(odd.name.slice(0, 200))}. Streams sent back to back need the same columns, types and encodings.`,
  );
}
