import type { ColumnPath, InputField } from '../../core/schema.ts';
import type { Batch, ColumnLayout } from '../../core/vectors.ts';

/** An input whose schema has been read. */
export interface Source {
  readonly fields: readonly InputField[];
  readonly metadata: ReadonlyMap<string, string>;
  layoutOf(column: ColumnPath): ColumnLayout;
  /**
   * The rows in order, with only these columns, in pieces of a few megabytes at most where the input allows.
   * It reads no further ahead than it must, so a consumer that pauses holds the producer back.
   * `onStream` hears of each stream after the first, between the last batch before it and its own.
   */
  batches(
    columns: readonly ColumnPath[],
    onStream?: (metadata: Source['metadata']) => void,
  ): AsyncIterable<Batch>;
  /** Drops whatever it holds outside the arena. */
  close(): Promise<void>;
}
