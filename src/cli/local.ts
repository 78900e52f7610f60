import { constants } from 'node:os';
import type { Engine } from '../engine/api.ts';
import { readSetting } from '../server/settings.ts';
import { type Flags, settingFlags, type Values } from './command.ts';

export const ENGINE_FLAGS: Flags = settingFlags(['threads', 'memory', 'spillDir']);

/** Lends `work` an engine in this process. */
export async function withEngine(values: Values, work: (engine: Engine) => Promise<void>): Promise<void> {
  const options = {
    threads: readSetting('threads', values, process.env),
    memory: readSetting('memory', values, process.env),
    spillDirectory: readSetting('spillDir', values, process.env),
  };
  const { createEngine } = await import('../engine/engine.ts');
  const engine = await createEngine(options);
  try {
    await work(engine);
  } finally {
    await engine.close();
  }
}

/** A signal's default action would skip the `exit` listeners that tidy up. */
export function exitOnSignals(): void {
  for (const signal of ['SIGINT', 'SIGTERM', 'SIGHUP'] as const) {
    process.once(signal, () => process.exit(128 + constants.signals[signal]));
  }
}
