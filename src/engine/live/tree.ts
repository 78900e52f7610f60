import { MOST_BUCKETS } from '../../core/states.ts';
import { total } from './pieces.ts';
import type { Change, Piece } from './shelf.ts';

/** Each bucket divides into this many finer ones. */
const FANOUT = 16;
/** So many pieces are worth merging, however small they are. */
const MANY_PIECES = 16;

/** Pieces of one bucket to be merged: into one, or with `buckets` into the finer buckets below. */
export interface Compaction {
  readonly pieces: readonly Piece[];
  readonly buckets?: number;
}

/**
 * An aggregation's pieces, by bucket. Appends land in the one bucket that has all keys. A bucket merges its
 * newer pieces once they outweigh an older one, and when it is full passes everything down to finer buckets.
 * So a merge reads a bounded amount, and a byte is rewritten a logarithmic number of times.
 */
export class BucketTree {
  private readonly bucketBytes: number;
  /** Each list is in the order of the input. */
  private readonly buckets = new Map<number, Piece[]>();
  private readonly changed = new Set<number>();

  constructor(pieces: readonly Piece[], bucketBytes: number) {
    this.bucketBytes = bucketBytes;
    this.apply({ added: pieces });
  }

  get pieces(): Piece[] {
    return [...this.buckets.values()].flat();
  }

  /** Pieces that appends have left at the top. */
  get backlog(): number {
    return this.buckets.get(nodeOf({ bucket: 0, buckets: 1 }))?.length ?? 0;
  }

  apply({ added, removed = [] }: Change): void {
    for (const piece of removed) {
      const siblings = this.buckets.get(nodeOf(piece))!;
      siblings.splice(siblings.indexOf(piece), 1);
    }
    for (const piece of added) {
      const node = nodeOf(piece);
      const siblings = this.buckets.get(node) ?? [];
      siblings.splice(siblings.findLastIndex(({ firstRow }) => firstRow <= piece.firstRow) + 1, 0, piece);
      this.buckets.set(node, siblings);
      this.changed.add(node);
    }
  }

  /** Buckets take turns. One whose compaction is not carried out gets another when it next changes. */
  nextCompaction(): Compaction | undefined {
    for (const node of this.changed) {
      this.changed.delete(node);
      const compaction = this.compactionOf(this.buckets.get(node)!);
      if (compaction) return compaction;
    }
    return undefined;
  }

  private compactionOf(pieces: readonly Piece[]): Compaction | undefined {
    let bytes = total(pieces, 'bytes');
    if (
      bytes > this.bucketBytes &&
      pieces[0]!.buckets < MOST_BUCKETS &&
      pieces.some(({ groups }) => groups > 1)
    ) {
      return { pieces: [...pieces], buckets: pieces[0]!.buckets * FANOUT };
    }
    for (const [oldest, piece] of pieces.entries()) {
      const isWorthIt = pieces.length - oldest >= MANY_PIECES || bytes >= this.bucketBytes / FANOUT;
      bytes -= piece.bytes;
      if (isWorthIt && piece.bytes <= bytes) return { pieces: pieces.slice(oldest) };
    }
    return undefined;
  }
}

/** As in a heap, the buckets of one level come after all those above. */
function nodeOf({ bucket, buckets }: Pick<Piece, 'bucket' | 'buckets'>): number {
  return buckets + bucket;
}
