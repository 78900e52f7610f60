import { LIMITS } from '../../arrow/read/limits.ts';
import type { Column, Schema } from '../../arrow/read/schema.ts';
import { SwissaggError } from '../../core/errors.ts';
import type { ColumnPath } from '../../core/schema.ts';
import type { Batch } from '../../core/vectors.ts';
import type { Session } from '../session.ts';
import { Assembler } from './assembler.ts';
import type { Messages } from './messages.ts';

export async function* readBatches(
  session: Session,
  messages: Messages,
  paths: readonly ColumnPath[],
): AsyncIterable<Batch> {
  let assembler = new Assembler(session, messages.schema, paths);
  let rows = 0;
  for (;;) {
    session.throwIfStopped();
    const message = await messages.next();
    if (message === undefined) break;
    const selection = message.kind === 'schema' ? undefined : assembler.select(message);
    const { store, release } = await messages.body(message, selection?.extents ?? []);
    if (message.kind === 'schema' || selection === undefined) {
      release();
      if (message.kind !== 'schema') continue;
      checkSameColumns(messages.schema, message.schema);
      for (const batch of assembler.finish()) yield batch;
      assembler = new Assembler(session, message.schema, paths);
      continue;
    }
    rows += selection.rows;
    checkRowCount(rows, messages.bytesSeen);
    for (const batch of assembler.accept(message, { store, release, selection })) yield batch;
  }
  for (const batch of assembler.finish()) yield batch;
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
  if (first === later) return;
  const describe = ({ name, type, layout, children }: Column): unknown => [
    name,
    children?.map(describe) ?? layout ?? type,
  ];
  const shapeOf = (column: Column | undefined): string => JSON.stringify(column && describe(column));
  const longer = later.columns.length > first.columns.length ? later : first;
  const odd = longer.columns.find((_, i) => shapeOf(first.columns[i]) !== shapeOf(later.columns[i]));
  if (odd === undefined) return;
  throw new SwissaggError(
    'invalid_arrow',
    `A later stream differs from the first at column ${JSON.stringify(odd.name.slice(0, 200))}. Streams sent back to back need the same columns, types and encodings.`,
  );
}
