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
   */
  batches(columns: readonly ColumnPath[]): AsyncIterable<Batch>;
  /** Drops whatever it holds outside the arena. */
  close(): Promise<void>;
}
