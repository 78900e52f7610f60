import { BlockList, isIPv6 } from 'node:net';
import { SwissaggError } from '../core/errors.ts';
import { badValue, parseChoice, parseCount } from '../core/query.ts';

export interface Setting<Value> {
  readonly description: string;
  /** What stands for the value in help. A switch has none. */
  readonly placeholder?: string;
  /** As a user would write it. */
  readonly default?: string;
  parse(name: string, text: string): Value;
}

const KIB = 1024;
const SIZE_UNITS = {
  b: 1,
  kb: 1e3,
  mb: 1e6,
  gb: 1e9,
  tb: 1e12,
  kib: KIB,
  mib: KIB ** 2,
  gib: KIB ** 3,
  tib: KIB ** 4,
};
const DURATION_UNITS = { ms: 1, s: 1000, m: 60_000, h: 3_600_000 };
const LOG_LEVELS = ['silent', 'fatal', 'error', 'warn', 'info', 'debug', 'trace'] as const;

const word = { placeholder: 'TEXT', parse: (_name: string, text: string): string => text };
const size = { placeholder: 'SIZE', parse: quantity(SIZE_UNITS, 'a size such as 512MiB or 4GB') };
const duration = { placeholder: 'TIME', parse: quantity(DURATION_UNITS, 'a time such as 500ms, 30s or 10m') };
const toggle = {
  parse: (name: string, text: string): boolean =>
    ['true', '1'].includes(parseChoice(name, text, ['true', 'false', '1', '0'])),
};

/** Each is a flag, such as `--log-level`, and a variable, such as `SWISSAGG_LOG_LEVEL`. */
export const SETTINGS = {
  host: { ...word, placeholder: 'ADDRESS', default: '127.0.0.1', description: 'The address to listen on' },
  port: { ...whole(0, 65_535), default: '8080', description: 'The port to listen on; 0 picks a free one' },
  threads: { ...whole(1, 256), description: 'Worker threads; by default, one for each processor' },
  memory: { ...size, description: 'Memory for all queries together; by default, half of what is allowed' },
  spillDir: {
    ...word,
    placeholder: 'PATH',
    description: "Where temporary files go; by default, the system's place",
  },
  dataDir: {
    ...word,
    placeholder: 'PATH',
    description: 'Where named aggregations are kept; by default ./swissagg-data, made when first needed',
  },
  token: { ...word, parse: parseToken, description: 'The bearer token that requests must carry' },
  noAuth: { ...toggle, default: 'false', description: 'Serve beyond loopback without a token' },
  corsOrigins: { ...commaList(parseOrigin), description: 'Web origins whose pages may call the service' },
  allowedHosts: {
    ...commaList(parseHostName),
    description: 'Host names besides localhost that may reach a loopback address',
  },
  logLevel: {
    placeholder: 'LEVEL',
    parse: (name: string, text: string): string => parseChoice(name, text, LOG_LEVELS),
    default: 'info',
    description: `One of ${LOG_LEVELS.join(', ')}`,
  },
  maxBody: { ...size, default: '256GiB', description: 'The largest request body, also after gzip' },
  concurrency: {
    ...whole(1, 1024),
    default: '16',
    description: 'Large requests that run at once, and as many small ones',
  },
  queue: {
    ...whole(0, 65_536),
    default: '512',
    description: 'Large requests that may wait, and as many small ones',
  },
  queueTimeout: { ...duration, default: '2m', description: 'How long a request may wait for its turn' },
  idleTimeout: { ...duration, default: '30s', description: 'How long a client may stop sending or reading' },
  queryTimeout: {
    ...duration,
    default: '15m',
    description: 'How long a query may work, not counting waits for its client',
  },
  shutdownTimeout: {
    ...duration,
    default: '25s',
    description: 'How long running requests get to finish after SIGTERM',
  },
} satisfies Record<string, Setting<unknown>>;

type Table = typeof SETTINGS;
export type SettingName = keyof Table;

export type Settings = {
  readonly [Name in SettingName]:
    | ReturnType<Table[Name]['parse']>
    | (Table[Name] extends { default: string } ? never : undefined);
};

type Texts = Readonly<Record<string, unknown>>;

export function flagOf(name: string): string {
  return name.replace(/[A-Z]/g, (letter) => `-${letter.toLowerCase()}`);
}

export function variableOf(name: string): string {
  return `SWISSAGG_${flagOf(name).replaceAll('-', '_').toUpperCase()}`;
}

/** A flag comes before a variable, and an empty variable counts as unset. */
export function readSetting<Name extends SettingName>(name: Name, flags: Texts, env: Texts): Settings[Name] {
  const setting: Setting<unknown> = SETTINGS[name];
  const flag = flags[flagOf(name)];
  const source = flag === undefined ? variableOf(name) : `--${flagOf(name)}`;
  const text = flag ?? (env[source] || setting.default);
  if (text === '') throw new SwissaggError('invalid_option', `${source} must not be empty.`);
  return (text === undefined ? undefined : setting.parse(source, String(text))) as Settings[Name];
}

export function readSettings(flags: Texts, env: Texts): Settings {
  const names = Object.keys(SETTINGS) as SettingName[];
  const settings = Object.fromEntries(names.map((name) => [name, readSetting(name, flags, env)])) as Settings;
  if (settings.token !== undefined && settings.noAuth) {
    throw new SwissaggError('invalid_option', 'A token and --no-auth contradict each other. Give only one.');
  }
  if (settings.token === undefined && !settings.noAuth && !isLoopback(settings.host)) {
    throw new SwissaggError(
      'invalid_option',
      `Other machines can reach ${settings.host}. Set SWISSAGG_TOKEN, or give --no-auth to let anyone in.`,
    );
  }
  return settings;
}

/** For a name or an address. An IPv6 address may be in brackets. */
export function isLoopback(host: string): boolean {
  if (host.toLowerCase() === 'localhost') return true;
  const loopback = new BlockList();
  loopback.addSubnet('127.0.0.0', 8);
  loopback.addAddress('::1', 'ipv6');
  const address = host.replace(/^\[(.*)\]$/, '$1');
  return loopback.check(address, isIPv6(address) ? 'ipv6' : 'ipv4');
}

type Kind<Value> = Pick<Setting<Value>, 'placeholder' | 'parse'>;

function whole(least: number, most: number): Kind<number> {
  return { placeholder: 'N', parse: (name, text) => parseCount(name, text, least, most) };
}

function commaList(parseItem: Setting<string>['parse']): Kind<string[]> {
  return {
    placeholder: 'A,B',
    parse: (name, text) => text.split(',').map((item) => parseItem(name, item.trim())),
  };
}

/** The unit is required: a bare 512 is more likely a slip than a wish for 512 bytes. */
function quantity(units: Readonly<Record<string, number>>, expected: string): Setting<number>['parse'] {
  return (name, text) => {
    const [, amount, unit = ''] = /^(\d+(?:\.\d+)?) ?([a-z]+)$/.exec(text.toLowerCase()) ?? [];
    const value = Math.floor(Number(amount) * Number(units[unit]));
    if (Number.isSafeInteger(value) && value > 0) return value;
    throw badValue(name, text, expected);
  };
}

function parseToken(name: string, text: string): string {
  if (/^[\x21-\x7e]+$/.test(text)) return text;
  throw new SwissaggError('invalid_option', `${name} must be printable ASCII without spaces.`);
}

function parseOrigin(name: string, text: string): string {
  if (URL.canParse(text) && new URL(text).origin === text) return text;
  throw badValue(name, text, 'origins such as https://app.example.com, with no path');
}

function parseHostName(name: string, text: string): string {
  if (/^[\w.-]+$/.test(text)) return text.toLowerCase();
  throw badValue(name, text, 'host names such as data.example.com, with no port');
}
