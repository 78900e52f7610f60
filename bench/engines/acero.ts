import { spawn } from 'node:child_process';
import { once } from 'node:events';
import { createReadStream, mkdtempSync, rmSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { createInterface } from 'node:readline';
import type { AceroPlan } from '../workloads/workload.ts';
import type { Contender, Setting } from './contender.ts';

export const PYTHON = process.env.PYTHON ?? 'python3';

/** Reads an Arrow table in a Python process, which does the timing too. */
export async function open({ file, threads }: Setting): Promise<Contender> {
  const python = spawn(PYTHON, ['bench/engines/acero.py', file, String(threads)], {
    stdio: ['pipe', 'pipe', 'inherit'],
  });
  const lines = createInterface(python.stdout)[Symbol.asyncIterator]();
  const reply = async (): Promise<string> => {
    const { done, value } = await lines.next();
    if (done) throw new Error('The Python process ended early.');
    return value;
  };
  const run = async (plan: AceroPlan, output?: string): Promise<number> => {
    python.stdin.write(`${JSON.stringify({ plan, output })}\n`);
    const { milliseconds, error } = JSON.parse(await reply());
    if (error) throw new Error(error);
    return milliseconds;
  };

  async function* answer(plan: AceroPlan): AsyncIterable<Uint8Array> {
    const directory = mkdtempSync(join(tmpdir(), 'acero-'));
    const output = join(directory, 'answer.arrows');
    await run(plan, output);
    const stream = createReadStream(output, { highWaterMark: 2 ** 22 });
    await once(stream, 'open');
    rmSync(directory, { recursive: true });
    yield* stream;
  }

  return {
    version: await reply(),
    attempts: ({ acero }) => [{ time: () => run(acero!), answer: async () => answer(acero!) }],
    async close() {
      python.stdin.end();
      await once(python, 'exit');
    },
  };
}
