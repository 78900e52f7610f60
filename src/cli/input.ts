import { statSync } from 'node:fs';
import type { ClientInput } from '../client/index.ts';
import { SwissaggError } from '../core/errors.ts';
import type { Input } from '../engine/api.ts';
import { UsageError } from './command.ts';
import { concatenate, STDIN } from './concatenate.ts';
import type { Progress } from './progress.ts';

/** The files that the operands name. None means standard input. */
export function inputFiles(operands: readonly string[]): readonly string[] {
  const files = operands.length > 0 ? operands : [STDIN];
  if (files.includes(STDIN) && process.stdin.isTTY)
    throw new UsageError('There is no input. Name an Arrow file, or pipe one in.');
  for (const file of files.filter((name) => name !== STDIN)) {
    const status = statSync(file, { throwIfNoEntry: false });
    if (!status) throw new SwissaggError('not_found', `There is no file ${file}.`);
    if (status.isDirectory())
      throw new SwissaggError('not_arrow', `${file} is a directory. Name its Arrow files.`);
  }
  return files;
}

/** The engine reads a lone file itself, and only the columns that it needs. */
export function localInput(files: readonly string[], progress: Progress): Input {
  if (files.length === 1 && files[0] !== STDIN) return { path: files[0]! };
  return progress.count('read', concatenate(files));
}

/** Files can be read again, so their request can be retried. Pipes cannot. */
export function remoteInput(files: readonly string[], progress: Progress): ClientInput {
  const open = (): AsyncIterable<Uint8Array> => progress.count('read', concatenate(files));
  return files.every((file) => file !== STDIN && statSync(file).isFile()) ? open : open();
}
