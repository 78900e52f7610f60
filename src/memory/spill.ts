import { readSync, writevSync } from 'node:fs';
import { SwissaggError } from '../core/errors.ts';
import type { Span } from '../core/vectors.ts';
import type { Arena } from './arena.ts';
import { diskFailure } from './temporary-file.ts';

export const SPILL_QUOTA = 256 * 2 ** 30;

/** Room is reserved in units of this, so that 32 bits can count it. */
const UNIT = 512;

/** A request's temporary file, as any thread can use it. */
export interface SpillFile {
  readonly descriptor: number;
  readonly directory: string;
  /** The address of the number of units that are taken. */
  readonly counter: number;
}

/** Bytes in a spill file. */
export interface Extent {
  readonly position: number;
  readonly length: number;
}

export function spilledBytes(arena: Arena, { counter }: SpillFile): number {
  return Atomics.load(arena.words, counter >>> 2) * UNIT;
}

/** Writes the spans end to end. */
export function spill(arena: Arena, file: SpillFile, spans: readonly Span[]): Extent {
  const length = spans.reduce((sum, span) => sum + span.length, 0);
  const position = Atomics.add(arena.words, file.counter >>> 2, Math.ceil(length / UNIT)) * UNIT;
  if (position + length > SPILL_QUOTA) {
    throw new SwissaggError(
      'limit_exceeded',
      `The query needs more than ${SPILL_QUOTA / 2 ** 30} GiB of temporary disk space. Aggregate the input in parts.`,
    );
  }
  try {
    const pieces = spans.map((span) => arena.slice(span.address, span.length));
    // Node goes on until all is written, or else the disk is full.
    if (writevSync(file.descriptor, pieces, position) < length) throw { code: 'ENOSPC' };
  } catch (cause) {
    throw diskFailure(file.directory, cause);
  }
  return { position, length };
}

export function load(arena: Arena, file: SpillFile, { position, length }: Extent, address: number): void {
  for (let done = 0; done < length; ) {
    const read = readSync(file.descriptor, arena.slice(address + done, length - done), {
      position: position + done,
    });
    if (read === 0) throw new Error('A spill file is shorter than what was written to it');
    done += read;
  }
}
