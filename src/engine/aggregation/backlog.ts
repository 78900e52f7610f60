import type { Batch } from '../../core/vectors.ts';
import type { Place, Rows } from '../lane/morsel.ts';

/** A batch that goes back to its source when nothing needs it any more. */
export class HeldBatch {
  readonly batch: Batch;
  readonly place: Place;
  private holds = 1;

  constructor(batch: Batch, place: Place) {
    this.batch = batch;
    this.place = place;
  }

  hold(): this {
    this.holds++;
    return this;
  }

  release(): void {
    if (--this.holds === 0) this.batch.release();
  }
}

/** Rows of a batch, with one hold on it. */
export interface Piece {
  readonly held: HeldBatch;
  readonly from: number;
  readonly to: number;
}

export function rowsOf({ held, from, to }: Piece): Rows {
  return { vectors: held.batch.vectors, ...held.place, from, to };
}

/** Input that no lane has taken yet. */
export class Backlog {
  /** All that were ever added. */
  totalRows = 0;
  rows = 0;
  bytes = 0;
  private pieces: Piece[] = [];

  get first(): Piece | undefined {
    return this.pieces[0];
  }

  add(batch: Batch, place: Place = { firstRow: this.totalRows }): void {
    const piece = { held: new HeldBatch(batch, place), from: 0, to: batch.rows };
    this.totalRows += batch.rows;
    if (batch.rows === 0) piece.held.release();
    else this.pieces.push(this.count(piece, 1));
  }

  /** The oldest rows, at most a little over `rows`. */
  take(rows: number): Piece[] {
    return this.split(this.pieces, Math.ceil(rows / 64) * 64).map((piece) => this.count(piece, -1));
  }

  /** Of pieces that were taken, returns those with the first `done` rows, and takes the rest back. */
  settle(taken: Piece[], done: number): Piece[] {
    const finished = this.split(taken, done);
    this.pieces = [...taken.map((piece) => this.count(piece, 1)), ...this.pieces];
    return finished;
  }

  /** Removes the first `rows` from `pieces`, cutting at a multiple of 64. */
  private split(pieces: Piece[], rows: number): Piece[] {
    let whole = 0;
    let left = rows;
    for (; whole < pieces.length && left > 0; whole++) {
      const { held, from, to } = pieces[whole]!;
      const cut = from + Math.ceil(left / 64) * 64;
      if (cut < to) pieces.splice(whole, 1, { held, from, to: cut }, { held: held.hold(), from: cut, to });
      left -= Math.min(cut, to) - from;
    }
    return pieces.splice(0, whole);
  }

  private count(piece: Piece, sign: 1 | -1): Piece {
    const { batch } = piece.held;
    this.rows += sign * (piece.to - piece.from);
    this.bytes =
      this.rows === 0 ? 0 : this.bytes + (sign * batch.bytes * (piece.to - piece.from)) / batch.rows;
    return piece;
  }
}
