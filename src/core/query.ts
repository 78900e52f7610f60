import { SwissaggError } from './errors.ts';

/** The short form of a query. Each item is an expression or a comma list of them. */
export interface ShortQuery {
  readonly by?: string | readonly string[];
  readonly agg?: string | readonly string[];
  readonly where?: string;
  readonly having?: string;
  readonly order?: string | readonly string[];
  readonly limit?: number | string;
}

/** SQL text, or the short form. */
export type Query = string | ShortQuery;

/** Choices that change speed and never values, each with its default first. */
export const TUNING_CHOICES = {
  partial: ['auto', 'on', 'off'],
  key_mode: ['auto', 'normalized', 'serialized'],
  probe: ['auto', 'simd', 'swar'],
  prefetch: ['auto', 'on', 'off'],
} as const;

export type Tuning = {
  readonly [Name in keyof typeof TUNING_CHOICES]: (typeof TUNING_CHOICES)[Name][number];
};

/** Every option that is one of a few words, each with its default first. */
export const OPTION_CHOICES = { ...TUNING_CHOICES, overflow: ['error', 'rest'] } as const;

export interface QueryOptions extends Partial<Tuning> {
  /** The most groups that the result may hold. */
  readonly max_groups?: number;
  /** Whether more groups than `max_groups` are an error, or fall into one last group. */
  readonly overflow?: (typeof OPTION_CHOICES.overflow)[number];
  /** Stops the work and returns its memory. */
  readonly signal?: AbortSignal;
}

/** Options that have been checked, with their defaults filled in. */
export type ParsedOptions = QueryOptions & Tuning & Required<Pick<QueryOptions, 'overflow'>>;

/** Checks options from a program, a URL or a command line, where a number may still be text. */
export function parseQueryOptions(given: object = {}): ParsedOptions {
  const options: ParsedOptions & Record<string, unknown> = { ...DEFAULTS };
  for (const name in given) {
    const value = given[name as keyof object];
    if (value === undefined || value === options[name]) continue;
    options[name] = parseOption(name, value);
  }
  if (options.overflow === 'rest' && options.max_groups === undefined) {
    throw new SwissaggError('invalid_option', 'overflow=rest needs max_groups, the number of keys to keep.');
  }
  return options;
}

export function parseChoice<Choice extends string>(
  name: string,
  value: unknown,
  choices: readonly Choice[],
): Choice {
  if (choices.includes(value as Choice)) return value as Choice;
  throw badValue(name, value, `one of ${choices.join(', ')}`);
}

export function parseCount(name: string, value: unknown, least = 1, most = Number.MAX_SAFE_INTEGER): number {
  const count = typeof value === 'string' && /^\d+$/.test(value) ? Number(value) : value;
  if (typeof count === 'number' && Number.isInteger(count) && count >= least && count <= most) return count;
  const range = most === Number.MAX_SAFE_INTEGER ? `of at least ${least}` : `from ${least} to ${most}`;
  throw badValue(name, value, `a whole number ${range}`);
}

export function badValue(name: string, value: unknown, expected: string): SwissaggError {
  return new SwissaggError('invalid_option', `${name} must be ${expected}, not '${String(value)}'.`);
}

const DEFAULTS: ParsedOptions = {
  partial: 'auto',
  key_mode: 'auto',
  probe: 'auto',
  prefetch: 'auto',
  overflow: 'error',
  max_groups: undefined,
  signal: undefined,
};

function parseOption(name: string, value: unknown): unknown {
  if (Object.hasOwn(OPTION_CHOICES, name)) {
    return parseChoice(name, value, OPTION_CHOICES[name as keyof typeof OPTION_CHOICES]);
  }
  if (name === 'max_groups') return parseCount(name, value);
  if (name === 'signal') {
    if (value instanceof AbortSignal) return value;
    throw badValue(name, value, 'an AbortSignal');
  }
  const known = [...Object.keys(OPTION_CHOICES), 'max_groups', 'signal'].join(', ');
  throw new SwissaggError('invalid_option', `There is no option '${name}'. The options are ${known}.`);
}
