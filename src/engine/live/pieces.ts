import type { Input, Result } from '../api.ts';
import { byteLengthOf, chunksOf } from '../result.ts';
import { readHeader } from '../states/header.ts';
import type { Piece, Shelf } from './shelf.ts';

/** Stored states, as input that must be closed. `places` has the number of each one's first row. */
export interface StoredStates {
  readonly input: Input;
  readonly places?: readonly number[];
  close(): void;
}

export function readPieces(shelf: Shelf, pieces: readonly Piece[]): StoredStates {
  const snapshot = shelf.snapshot();
  const start = firstRowOf(pieces);
  async function* chunks(): AsyncIterable<Uint8Array> {
    for (const piece of pieces) yield* snapshot.read(piece);
  }
  return {
    input: chunks(),
    places: pieces.flatMap(({ firstRow, states }) => Array<number>(states).fill(firstRow - start)),
    close: () => snapshot.close(),
  };
}

export function firstRowOf(pieces: readonly Piece[]): number {
  return pieces.reduce((least, { firstRow }) => Math.min(least, firstRow), Infinity);
}

export function total(pieces: readonly Piece[], measure: 'rows' | 'groups' | 'bytes'): number {
  return pieces.reduce((sum, piece) => sum + piece[measure], 0);
}

/** Stages a state as one piece, or as one for each of its buckets, and releases it. */
export async function stagePieces(
  shelf: Shelf,
  state: Result,
  { bucket: whole, buckets, firstRow }: Pick<Piece, 'bucket' | 'buckets' | 'firstRow'>,
): Promise<Piece[]> {
  const pieces: Piece[] = [];
  try {
    const all = state.streams();
    for (const bucket of new Set(all.map((stream) => stream.bucket))) {
      const streams = all.filter((stream) => stream.bucket === bucket);
      const headers = streams.map(({ metadata }) => readHeader(metadata!));
      const bytes = byteLengthOf(streams);
      pieces.push({
        id: await shelf.stage(chunksOf(streams, bytes)),
        bucket: bucket ?? whole,
        buckets,
        firstRow,
        rows: headers.reduce((sum, { rows }) => sum + rows, 0),
        span: headers[0]!.span,
        states: streams.length,
        groups: headers.reduce((sum, { groups }) => sum + groups, 0),
        bytes,
      });
    }
    return pieces;
  } catch (error) {
    shelf.discard(pieces.map(({ id }) => id));
    throw error;
  } finally {
    state.release();
  }
}
