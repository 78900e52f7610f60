import { randomUUID } from 'node:crypto';
import { once } from 'node:events';
import { rmSync } from 'node:fs';
import { open, realpath, rename, stat } from 'node:fs/promises';
import { basename, dirname, extname, join } from 'node:path';
import { FORMATS, type Format, type OutputOptions } from '../core/output.ts';
import { choice, OUTPUT_PARAMETERS } from '../core/parameters.ts';
import { type Flags, parameterFlags, readParameters, UsageError, type Values } from './command.ts';
import type { Progress } from './progress.ts';
import { type Chunks, csvToTable } from './table.ts';

const PARAMETERS = {
  ...OUTPUT_PARAMETERS,
  format: choice(
    ['table', ...FORMATS],
    "By default table on a terminal, else as the output's name ends, else csv",
  ),
};

export const OUTPUT_FLAGS: Flags = {
  output: {
    short: 'o',
    placeholder: 'FILE',
    description: 'Write to this file, which appears only once it is complete',
  },
  ...parameterFlags(PARAMETERS),
};

const FORMAT_OF_EXTENSION: Readonly<Record<string, Format>> = {
  '.arrow': 'arrow-file',
  '.feather': 'arrow-file',
  '.arrows': 'arrow',
  '.json': 'json',
  '.ndjson': 'ndjson',
  '.jsonl': 'ndjson',
  '.csv': 'csv',
  '.txt': 'csv',
  '': 'csv',
};

/** Where a result goes. */
export interface Output {
  /** How the chunks for `write` must be encoded. */
  readonly options: OutputOptions & { readonly format: Format };
  write(chunks: Chunks): Promise<void>;
}

/** Opens it before the work, so that a bad path costs no time. */
export async function openOutput(
  values: Values,
  inputs: readonly string[],
  progress: Progress,
): Promise<Output> {
  const path =
    values.output === '-' || values.output === '/dev/stdout'
      ? undefined
      : (values.output as string | undefined);
  const isTerminal = path === undefined && process.stdout.isTTY;
  const given: Omit<OutputOptions, 'format'> & { format?: Format | 'table' } = readParameters(
    PARAMETERS,
    values,
  );
  const format =
    given.format ?? (isTerminal ? 'table' : FORMAT_OF_EXTENSION[extname(path ?? '').toLowerCase()]);
  if (format === undefined) throw new UsageError(`The name ${path} does not tell the format. Give --format.`);
  if (isTerminal && format.startsWith('arrow'))
    throw new UsageError('Arrow is binary, and not for a terminal. Give --output, or use a pipe.');

  const write =
    path === undefined
      ? (chunks: Chunks): Promise<void> => writeStdout(chunks, progress)
      : await openFile(path, inputs, progress);
  if (format !== 'table') return { options: { ...given, format }, write };
  return {
    options: { ...given, format: 'csv', formulas: 'keep' },
    write: (chunks) => write(csvToTable(chunks)),
  };
}

async function writeStdout(chunks: Chunks, progress: Progress): Promise<void> {
  for await (const chunk of chunks) {
    // The rows may be bound for the same terminal, also through a pipe.
    progress.stop();
    if (!process.stdout.write(chunk)) await once(process.stdout, 'drain');
  }
}

/** Writes beside the target and renames, so that a failure leaves what was there. */
async function openFile(
  path: string,
  inputs: readonly string[],
  progress: Progress,
): Promise<Output['write']> {
  const [existing, ...sources] = await Promise.all(
    [path, ...inputs].map((file) => stat(file).catch(() => undefined)),
  );
  if (
    existing?.isFile() &&
    sources.some((source) => source?.ino === existing.ino && source.dev === existing.dev)
  ) {
    throw new UsageError(`${path} is also an input, and would be lost. Name another file.`);
  }

  // A device or a pipe cannot be replaced, and a link is followed rather than replaced.
  const isReplaced = existing?.isFile() ?? true;
  const target = existing?.isFile() ? await realpath(path) : path;
  const draft = isReplaced
    ? join(dirname(target), `.${basename(target).slice(0, 40)}.${randomUUID()}`)
    : target;
  const file = await open(draft, isReplaced ? 'wx' : 'w', existing?.mode).catch(
    ({ code }: NodeJS.ErrnoException) => {
      throw new UsageError(`${path} cannot be written (${code}). Check its folder and permissions.`);
    },
  );
  if (isReplaced) process.once('exit', () => rmSync(draft, { force: true }));

  return async (chunks) => {
    for await (const chunk of progress.count('written', chunks)) await file.writeFile(chunk);
    await file.close();
    if (isReplaced) await rename(draft, target);
  };
}
