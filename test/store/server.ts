import { spawn } from 'node:child_process';
import { once } from 'node:events';
import { mkdtempSync, rmSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { createInterface } from 'node:readline';
import { onTestFinished } from 'vitest';
import { MAIN } from '../support/command.ts';

/** It is removed when the test ends. */
export function scratchDirectory() {
  const directory = mkdtempSync(join(tmpdir(), 'swissagg-'));
  onTestFinished(() => rmSync(directory, { recursive: true }));
  return directory;
}

/** `swissagg serve` in a process of its own, which may write files of `fileBlocks` of 512 bytes at most. */
export async function spawnServer(flags: string[], { cwd = tmpdir(), fileBlocks = 'unlimited' } = {}) {
  const command = [process.execPath, MAIN, 'serve', '--port', '0', ...flags];
  const child = spawn('sh', ['-c', `ulimit -f ${fileBlocks} && exec "$@"`, 'sh', ...command], {
    cwd,
    env: {},
  });
  const closed = once(child, 'close');
  const stop = async (signal: NodeJS.Signals) => {
    child.kill(signal);
    return (await closed)[0];
  };
  onTestFinished(async () => void (await stop('SIGKILL')));
  let stderr = '';
  child.stderr.on('data', (text) => {
    stderr += text;
  });
  const [line] = await Promise.race([
    once(createInterface(child.stdout), 'line'),
    closed.then(([code]) => Promise.reject(new Error(`Exit ${code}: ${stderr}`))),
  ]);
  return { url: JSON.parse(line).msg.match(/http:\S+/)[0], stop };
}
