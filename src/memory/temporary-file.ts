import { randomUUID } from 'node:crypto';
import { closeSync, openSync, unlinkSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { SwissaggError } from '../core/errors.ts';

/** A private file without a name, so that it is gone once closed, however the process ends. */
export class TemporaryFile {
  size = 0;
  private readonly directory: string;
  private readonly quota: number;
  private open: number | undefined;

  constructor(directory: string, quota: number) {
    this.directory = directory;
    this.quota = quota;
    const path = join(directory, `swissagg-${randomUUID()}`);
    this.attempt(() => {
      this.open = openSync(path, 'wx+', 0o600);
      unlinkSync(path);
    });
  }

  /** Never given out after `close`, when the number may belong to another file. */
  get descriptor(): number {
    if (this.open === undefined) throw new SwissaggError('cancelled', 'The query was cancelled.');
    return this.open;
  }

  append(bytes: Uint8Array): void {
    const { descriptor } = this;
    if (this.size + bytes.length > this.quota) {
      throw new SwissaggError(
        'limit_exceeded',
        `The request needs more than ${this.quota / 2 ** 30} GiB of temporary disk space. Send it as an Arrow stream of smaller batches.`,
      );
    }
    this.attempt(() => writeFileSync(descriptor, bytes));
    this.size += bytes.length;
  }

  close(): void {
    if (this.open !== undefined) closeSync(this.open);
    this.open = undefined;
  }

  private attempt(action: () => void): void {
    try {
      action();
    } catch (cause) {
      throw diskFailure(this.directory, cause);
    }
  }
}

export function diskFailure(directory: string, cause: unknown): SwissaggError {
  return new SwissaggError(
    'unavailable',
    `A temporary file in ${directory} cannot be written (${(cause as NodeJS.ErrnoException).code}). Make room there, or choose another spill directory.`,
    { cause },
  );
}
