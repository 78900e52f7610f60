import { SwissaggError } from '../../core/errors.ts';

export const MIB = 2 ** 20;

/** What an input may claim. docs/arrow.md states each. */
export const LIMITS = {
  /** Of one message's metadata, of a file's footer, and of all the text in a schema. */
  metadataBytes: 64 * MIB,
  /** Nested ones included. */
  fields: 250_000,
  nesting: 64,
  fixedBinaryBytes: MIB,
  /** Compressed and not. The ZSTD decoder must hold both in its own 2 GiB. */
  compressedBufferBytes: 896 * MIB,
  /** Rows can take no bytes at all, so an input may have this many, and `rowsPerByte` more for each byte. */
  freeRows: 2 ** 30,
  rowsPerByte: 1024,
  /** Of the temporary file that one input may fill. */
  spoolBytes: 64 * 1024 * MIB,
} as const;

export function mebibytes(bytes: number): string {
  return `${Math.ceil(bytes / MIB).toLocaleString('en-US')} MiB`;
}

export function checkMetadataSize(what: string, bytes: number): void {
  if (bytes <= LIMITS.metadataBytes) return;
  throw new SwissaggError(
    'limit_exceeded',
    `${what} takes ${mebibytes(bytes)}, and the limit is ${mebibytes(LIMITS.metadataBytes)}. Send fewer columns, fewer batches or less metadata.`,
  );
}
