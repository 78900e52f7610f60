import { availableParallelism, tmpdir, totalmem } from 'node:os';
import { SwissaggError } from '../core/errors.ts';
import { parseCount } from '../core/query.ts';
import type { EngineOptions } from './api.ts';
import { LIMITS, type Limits, TINY_LIMITS } from './limits.ts';

const MOST_THREADS = 256;
const LEAST_MEMORY = 64 * 2 ** 20;

/** An engine's options, checked and with their defaults. */
export interface Settings {
  readonly threads: number;
  readonly memory: number;
  readonly spillDirectory: string;
  readonly limits: Limits;
  readonly checked: boolean;
  readonly floor: number;
}

export function settingsOf({
  threads,
  memory,
  spillDirectory,
  testing = {},
  ...others
}: EngineOptions): Settings {
  const [unknown] = Object.keys(others);
  if (unknown !== undefined) {
    throw new SwissaggError(
      'invalid_option',
      `An engine has no option '${unknown}'. It has threads, memory and spillDirectory.`,
    );
  }
  const allowed = Math.min(totalmem(), process.constrainedMemory() || Infinity);
  return {
    threads: parseCount(
      'threads',
      threads ?? Math.min(availableParallelism(), MOST_THREADS),
      1,
      MOST_THREADS,
    ),
    memory: parseCount(
      'memory',
      memory ?? Math.max(LEAST_MEMORY, Math.floor(allowed / 2)),
      testing.tiny ? 1 : LEAST_MEMORY,
    ),
    spillDirectory: spillDirectory ?? tmpdir(),
    limits: testing.tiny ? TINY_LIMITS : LIMITS,
    checked: testing.checked ?? false,
    floor: testing.floor ?? 0,
  };
}
