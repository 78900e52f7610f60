import { createReadStream, readFileSync, statSync } from 'node:fs';
import { Readable } from 'node:stream';
import { createEngine } from 'swissagg';
import { type Attempt, type Contender, type Setting, timed } from './contender.ts';

/** The most that `readFileSync` reads. */
const WHOLE_FILE_BYTES = 2 ** 31 - 1;

/** Timed from IPC bytes to IPC bytes. Data too large for one buffer goes in and comes out in chunks. */
export async function open({ file, threads }: Setting): Promise<Contender> {
  const input: Uint8Array | Uint8Array[] =
    statSync(file).size <= WHOLE_FILE_BYTES
      ? readFileSync(file)
      : await createReadStream(file, { highWaterMark: 2 ** 26 }).toArray();
  const engine = await createEngine({ threads });

  function whole(sql: string): Attempt {
    const answer = (): Promise<Uint8Array> => engine.aggregate(input, sql);
    return { answer, time: () => timed(answer) };
  }

  function inChunks(sql: string): Attempt {
    const chunks = (): AsyncIterable<Uint8Array> => engine.aggregateToStream(input, sql);
    // The chunks are kept, as the peers keep their results.
    return { answer: async () => chunks(), time: () => timed(() => Readable.from(chunks()).toArray()) };
  }

  return {
    version: JSON.parse(readFileSync('package.json', 'utf8')).version,
    attempts: ({ sql }) => [Array.isArray(input) ? inChunks(sql) : whole(sql)],
    close: () => engine.close(),
  };
}
