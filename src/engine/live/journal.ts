import { SwissaggError } from '../../core/errors.ts';
import { checkedExtent, type Extent } from '../states/header.ts';
import { total } from './pieces.ts';
import type { Change, Piece, Shelf } from './shelf.ts';
import { Turns } from './turns.ts';

/** An append that is staged, and has no place in the input yet. */
export interface Entry {
  readonly piece: Piece;
  readonly key: string | undefined;
  readonly fingerprint: string;
  /** The input's types, if it is the one to fix them. */
  readonly input: string | undefined;
}

interface Waiting extends Entry {
  resolve(isRepeat: boolean): void;
  reject(error: unknown): void;
}

/** Commits an aggregation's changes one at a time. Appends that arrive meanwhile share the next commit. */
export class Journal {
  extent: Extent;
  private readonly shelf: Shelf;
  private readonly onCommit: (change: Change) => void;
  private readonly signal: AbortSignal;
  private readonly turns = new Turns();
  private readonly waiting: Waiting[] = [];

  /** Once `signal` aborts, no commit starts. */
  constructor(
    shelf: Shelf,
    pieces: readonly Piece[],
    signal: AbortSignal,
    onCommit: (change: Change) => void,
  ) {
    this.shelf = shelf;
    this.signal = signal;
    this.onCommit = onCommit;
    this.extent = {
      rows: total(pieces, 'rows'),
      span: pieces.reduce((end, { firstRow, span }) => Math.max(end, firstRow + span), 0),
    };
  }

  /** Tells whether its key had been counted before. */
  append(entry: Entry): Promise<boolean> {
    return new Promise((resolve, reject) => {
      if (this.waiting.push({ ...entry, resolve, reject }) === 1)
        void this.turns.take(() => this.commitWaiting());
    });
  }

  replace(removed: readonly Piece[], added: readonly Piece[]): Promise<void> {
    return this.turns.take(() => this.commit({ added, removed }));
  }

  /** Waits for the commits that were asked for. */
  settle(): Promise<void> {
    return this.turns.take(() => {});
  }

  private async commitWaiting(): Promise<void> {
    const added: Piece[] = [];
    const receipts = new Map<string, string>();
    const accepted = new Map<Waiting, boolean>();
    let { extent } = this;
    let input: string | undefined;
    for (const entry of this.waiting.splice(0)) {
      const { piece, key, fingerprint } = entry;
      try {
        const earlier = key === undefined ? undefined : (receipts.get(key) ?? this.shelf.receipt(key));
        if (earlier !== undefined && earlier !== fingerprint) throw keyIsTaken();
        if (earlier === undefined) {
          const firstRow = extent.span;
          extent = checkedExtent({ rows: extent.rows + piece.rows, span: firstRow + piece.span });
          added.push({ ...piece, firstRow });
          input ??= entry.input;
          if (key !== undefined) receipts.set(key, fingerprint);
        } else this.shelf.discard([piece.id]);
        accepted.set(entry, earlier !== undefined);
      } catch (error) {
        this.shelf.discard([piece.id]);
        entry.reject(error);
      }
    }
    try {
      if (added.length > 0) await this.commit({ added, receipts, input }, extent);
      for (const [{ resolve }, isRepeat] of accepted) resolve(isRepeat);
    } catch (error) {
      for (const { reject } of accepted.keys()) reject(error);
    }
  }

  private async commit(change: Change, extent = this.extent): Promise<void> {
    const discard = (pieces: readonly Piece[] = []): void => this.shelf.discard(pieces.map(({ id }) => id));
    try {
      this.signal.throwIfAborted();
      await this.shelf.commit(change);
    } catch (error) {
      discard(change.added);
      throw error;
    }
    this.extent = extent;
    this.onCommit(change);
    // Only now can no new reader ask for them.
    discard(change.removed);
  }
}

function keyIsTaken(): SwissaggError {
  return new SwissaggError(
    'conflict',
    'This Idempotency-Key has been used for other values. Give each append a key of its own.',
  );
}
