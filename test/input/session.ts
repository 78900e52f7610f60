import { afterAll } from 'vitest';
import { Pool } from '../../src/engine/pool.ts';
import { Session } from '../../src/engine/session.ts';
import { settingsOf } from '../../src/engine/settings.ts';
import { Arena } from '../../src/memory/arena.ts';

export interface SessionSetup {
  readonly budget?: number;
  readonly spillDirectory?: string;
}

const pool = new Pool(Arena.create(2 ** 31), 2 ** 30, settingsOf({ threads: 2 }));

afterAll(() => pool.close());

/** Its pages lie above 2 GiB, where addresses turn negative in careless arithmetic. */
export function openSession({ budget = 2 ** 30, spillDirectory }: SessionSetup = {}): Session {
  return Object.assign(new Session(pool), { budget }, spillDirectory && { spillDirectory });
}
