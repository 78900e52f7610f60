import type { Client } from '../client/index.ts';
import { readSetting } from '../server/settings.ts';
import { type Flags, settingFlags, type Values } from './command.ts';

export const REMOTE_FLAGS: Flags = {
  url: { placeholder: 'URL', description: 'Send the work to this service instead of doing it here' },
  ...settingFlags(['token']),
};

export async function connect(values: Values): Promise<Client> {
  const { createClient } = await import('../client/index.ts');
  return createClient({ url: values.url as string, token: readSetting('token', values, process.env) });
}
