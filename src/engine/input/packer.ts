import { type Selection, totalLength } from '../../arrow/read/record-batch.ts';
import type { Column } from '../../arrow/read/schema.ts';
import type { Batch } from '../../core/vectors.ts';
import type { Session } from '../session.ts';
import type { Dictionaries } from './dictionaries.ts';
import { GrowingVector } from './growing-vector.ts';
import { Holding } from './holding.ts';
import type { Body } from './stores.ts';

const TINY = { rows: 2048, bytes: 64 * 1024 };
const FULL = { rows: 32 * 1024, bytes: 512 * 1024 };

/** Joins tiny batches, each of which would cost more to schedule than to aggregate. */
export class Packer {
  private readonly session: Session;
  private readonly columns: readonly Column[];
  private readonly dictionaries: Dictionaries;
  private vectors: GrowingVector[] = [];
  private rows = 0;
  private checkedRows = 0;

  constructor(session: Session, columns: readonly Column[], dictionaries: Dictionaries) {
    this.session = session;
    this.columns = columns;
    this.dictionaries = dictionaries;
  }

  static accepts({ rows, columns, extents }: Selection): boolean {
    return rows <= TINY.rows && totalLength(extents) <= TINY.bytes && !columns.some(({ runs }) => runs);
  }

  get isFull(): boolean {
    return this.rows >= FULL.rows || this.bytes >= FULL.bytes;
  }

  add({ store, selection }: Body): void {
    if (this.rows === 0)
      this.vectors = this.columns.map(({ layout }) => new GrowingVector(this.session, layout!));
    for (const [i, buffers] of selection.columns.entries()) this.vectors[i]!.append(store, buffers);
    this.rows += selection.rows;
  }

  /** Call it before a dictionary grows: the rows so far may not use what is about to be added. */
  checkIndices(): void {
    if (this.checkedRows === this.rows) return;
    const holding = new Holding(this.session);
    for (const [i, column] of this.columns.entries()) {
      if (!column.dictionary) continue;
      this.dictionaries.checkIndices(column, this.vectors[i]!.snapshot(holding), this.checkedRows, this.rows);
    }
    holding.release();
    this.checkedRows = this.rows;
  }

  /** The rows so far as one batch, if there are any. */
  flush(): Batch[] {
    const { rows, bytes } = this;
    if (rows === 0) return [];
    const holding = new Holding(this.session);
    const vectors = this.vectors.map((grown, i) => {
      const vector = this.dictionaries.attach(this.columns[i]!, grown.snapshot(holding), rows, holding);
      grown.release();
      return vector;
    });
    this.vectors = [];
    this.rows = 0;
    this.checkedRows = 0;
    return [holding.toBatch(rows, vectors, bytes)];
  }

  private get bytes(): number {
    return this.vectors.reduce((bytes, vector) => bytes + vector.bytes, 0);
  }
}
