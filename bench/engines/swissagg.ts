import { createReadStream, readFileSync, statSync } from 'node:fs';
import { createEngine } from 'swissagg';
import { type Contender, type Setting, timed } from './contender.ts';

/** The most that `readFileSync` reads. */
const WHOLE_FILE_BYTES = 2 ** 31 - 1;

/** Timed from IPC bytes to IPC bytes. */
export async function open({ file, threads }: Setting): Promise<Contender> {
  const input = await preload(file);
  const engine = await createEngine({ threads });
  return {
    version: JSON.parse(readFileSync('package.json', 'utf8')).version,
    attempts({ sql }) {
      const answer = (): Promise<Uint8Array> => engine.aggregate(input(), sql);
      return [{ answer, time: () => timed(answer) }];
    },
    close: () => engine.close(),
  };
}

/** A file too large for one buffer is kept in chunks, and streamed from them. */
async function preload(file: string): Promise<() => Uint8Array | AsyncIterable<Uint8Array>> {
  if (statSync(file).size <= WHOLE_FILE_BYTES) {
    const bytes = readFileSync(file);
    return () => bytes;
  }
  const chunks: Uint8Array[] = await createReadStream(file, { highWaterMark: 2 ** 26 }).toArray();
  return async function* () {
    yield* chunks;
  };
}
