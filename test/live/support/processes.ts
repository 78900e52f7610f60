import { type ExecFileOptions, execFile, type SpawnOptions, spawn } from 'node:child_process';
import { once } from 'node:events';
import { cpSync, existsSync, mkdtempSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { createInterface } from 'node:readline';
import { fileURLToPath } from 'node:url';
import { afterAll } from 'vitest';
import { MAIN } from '../../support/command.ts';

export const CHECKOUT = fileURLToPath(new URL('../../..', import.meta.url));

const cleanups: (() => unknown)[] = [];
afterAll(async () => {
  for (const cleanup of cleanups.reverse()) await cleanup();
});

/** It is removed after the test file. */
export function scratchFolder() {
  const folder = mkdtempSync(join(tmpdir(), 'swissagg-'));
  cleanups.push(() => run(['rm', '-rf', folder]));
  return folder;
}

/** What a program prints. It must end by itself, and succeed. */
export function run([program, ...args]: readonly string[], options: ExecFileOptions = {}) {
  return new Promise<string>((resolve, reject) => {
    const child = execFile(program!, args, { timeout: 240_000, ...options }, (error, output) =>
      error ? reject(new Error(`${error.message}\n${output}`)) : resolve(String(output)),
    );
    child.stdin!.end();
  });
}

export const shell = (script: string, options?: ExecFileOptions) =>
  run(['bash', '-euo', 'pipefail', '-c', script], options);

/** Starts a command that serves, on a free loopback port. It is stopped after the test file. */
export async function serve([program, ...args]: readonly string[], options: SpawnOptions = {}) {
  const env = {
    ...(options.env ?? { ...process.env, SWISSAGG_DATA_DIR: scratchFolder() }),
    SWISSAGG_HOST: '127.0.0.1',
    SWISSAGG_PORT: '0',
  };
  // In a group of its own, so that a signal reaches the service also through npm and a shell.
  const child = spawn(program!, args, {
    ...options,
    env,
    detached: true,
    stdio: ['ignore', 'pipe', 'inherit'],
  });
  const closed = once(child, 'close');
  async function stop() {
    if (child.exitCode === null && child.signalCode === null) process.kill(-child.pid!, 'SIGTERM');
    return (await closed)[0];
  }
  cleanups.push(stop);

  const port = await new Promise<string>((resolve, reject) => {
    createInterface(child.stdout!).on('line', (line) => {
      const [, found] = /listening at http:\/\/127\.0\.0\.1:(\d+)/.exec(line) ?? [];
      if (found) resolve(found);
    });
    closed.then(([code]) => reject(new Error(`The service exited with ${code}.`)), reject);
  });
  return { url: `http://127.0.0.1:${port}`, port, stop };
}

export const serveCheckout = (...flags: string[]) => serve([process.execPath, MAIN, 'serve', ...flags]);

/** The working tree as a fresh clone would have it: nothing installed and nothing built. */
export async function freshCopy() {
  const folder = scratchFolder();
  const listing = await shell('git ls-files -z --cached --others --exclude-standard', { cwd: CHECKOUT });
  for (const file of listing.split('\0')) {
    if (file && existsSync(join(CHECKOUT, file))) cpSync(join(CHECKOUT, file), join(folder, file));
  }
  return folder;
}
