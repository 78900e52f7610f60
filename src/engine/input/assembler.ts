import type { Message } from '../../arrow/read/message.ts';
import { checkLengths, type Selection } from '../../arrow/read/record-batch.ts';
import { type Column, lineage, type Schema } from '../../arrow/read/schema.ts';
import type { ColumnPath } from '../../core/schema.ts';
import type { Batch } from '../../core/vectors.ts';
import type { Session } from '../session.ts';
import { Dictionaries } from './dictionaries.ts';
import { Packer } from './packer.ts';
import { slices } from './slices.ts';
import type { Body } from './stores.ts';

export type DataMessage = Exclude<Message, { kind: 'schema' }>;

/** Turns the messages of one stream into batches of the columns that a query reads. */
export class Assembler {
  private readonly session: Session;
  private readonly schema: Schema;
  private readonly lines: readonly (readonly Column[])[];
  private readonly dictionaries: Dictionaries;
  private readonly packer: Packer;
  /** The first batch is never packed: in a small request it is the only one. */
  private hasRows = false;

  constructor(session: Session, schema: Schema, paths: readonly ColumnPath[]) {
    this.session = session;
    this.schema = schema;
    this.lines = paths.map((path) => lineage(schema, path));
    const columns = this.lines.map((line) => line.at(-1)!);
    this.dictionaries = new Dictionaries(session, columns);
    this.packer = new Packer(session, columns, this.dictionaries);
  }

  /** What is needed of a message, if anything. */
  select(message: DataMessage): Selection | undefined {
    if (message.kind === 'records') {
      if (message.header.rows === 0) return undefined;
      message.header.checkReaches(this.schema.end);
      return message.header.select(this.lines);
    }
    const entries = this.dictionaries.entriesOf(message.id);
    return entries && message.header.select([[entries]]);
  }

  /** Takes the uncompressed bodies in order, and releases each. */
  *accept(message: DataMessage, body: Body): Iterable<Batch> {
    const { session, dictionaries, packer } = this;
    const { store, selection } = body;
    session.throwIfStopped();
    for (const buffers of selection.columns) checkLengths(buffers);
    if (message.kind === 'dictionary') {
      const packed = message.isDelta ? [] : packer.flush();
      packer.checkIndices();
      if (!message.isDelta) dictionaries.clear(message.id);
      if (selection.rows > 0) dictionaries.extend(message.id, store, selection.columns[0]!);
      yield* packed;
    } else if (this.hasRows && Packer.accepts(selection)) {
      packer.add(body);
      if (packer.isFull) yield* packer.flush();
    } else {
      this.hasRows = true;
      yield* packer.flush();
      session.throwIfStopped();
      yield* slices({ session, store, dictionaries }, selection);
    }
    body.release();
  }

  finish(): Batch[] {
    this.session.throwIfStopped();
    const last = this.packer.flush();
    this.dictionaries.release();
    return last;
  }
}
