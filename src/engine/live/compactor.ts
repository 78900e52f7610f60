import type { Engine } from '../api.ts';
import { StateReader } from '../states/reader.ts';
import type { Journal } from './journal.ts';
import { firstRowOf, readPieces, stagePieces } from './pieces.ts';
import type { Shelf } from './shelf.ts';
import type { BucketTree, Compaction } from './tree.ts';

/** Past this many pieces at the top, appends wait for compaction. */
const MOST_BACKLOG = 256;
/** Whatever made it fail, such as a full disk, is unlikely to pass at once. */
const PAUSE_MILLISECONDS = 2000;

export interface Surroundings {
  readonly engine: Engine;
  readonly shelf: Shelf;
  readonly tree: BucketTree;
  readonly journal: Journal;
  readonly signal: AbortSignal;
  readonly onError: (error: unknown) => void;
}

/** Merges an aggregation's pieces in the background, one bucket at a time. A failure changes nothing. */
export class Compactor {
  private readonly around: Surroundings;
  private current: Promise<void> | undefined;
  private resumeAt = 0;

  constructor(around: Surroundings) {
    this.around = around;
  }

  wake(): void {
    const { tree, signal, onError } = this.around;
    if (this.current || signal.aborted || performance.now() < this.resumeAt) return;
    const compaction = tree.nextCompaction();
    this.current =
      compaction &&
      this.compact(compaction)
        .catch((error) => {
          this.resumeAt = performance.now() + PAUSE_MILLISECONDS;
          if (!signal.aborted) onError(error);
        })
        .finally(() => {
          this.current = undefined;
          this.wake();
        });
  }

  /** Holds appends back while they outrun it. */
  async catchUp(): Promise<void> {
    while (this.current && this.around.tree.backlog > MOST_BACKLOG) await this.current;
  }

  /** Waits until it has nothing to do. */
  async settle(): Promise<void> {
    while (this.current) await this.current;
  }

  private async compact({ pieces, buckets }: Compaction): Promise<void> {
    const { engine, shelf, journal, signal } = this.around;
    const { execute, queries } = engine.internals;
    const { input, places, close } = readPieces(shelf, pieces);
    const state = await execute(input, { signal }, { emit: 'state', buckets }, (execution, source) =>
      execution.merge(new StateReader(source, queries, places)),
    ).finally(close);
    const place = { ...pieces[0]!, buckets: buckets ?? pieces[0]!.buckets, firstRow: firstRowOf(pieces) };
    await journal.replace(pieces, await stagePieces(shelf, state, place));
  }
}
