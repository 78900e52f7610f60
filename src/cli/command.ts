import type { ParseArgsConfig } from 'node:util';
import type { Parameters } from '../core/parameters.ts';
import { parseChoice, parseCount } from '../core/query.ts';
import { flagOf, SETTINGS, type Setting, type SettingName, variableOf } from '../server/settings.ts';

export const EXIT = { ok: 0, failed: 1, usage: 2, unavailable: 3 } as const;

export interface Flag {
  readonly description: string;
  /** What stands for the value in help. A switch has none. */
  readonly placeholder?: string;
  readonly short?: string;
  readonly repeatable?: boolean;
}

export type Flags = Readonly<Record<string, Flag>>;

export type Values = Readonly<Record<string, unknown>>;

export interface Command {
  /** As help shows them; empty if there are none. */
  readonly operands: string;
  readonly flags: Flags;
  readonly examples: readonly string[];
  run(values: Values, operands: readonly string[]): Promise<void>;
}

/** The command line is wrong, whatever the data. */
export class UsageError extends Error {}

export function parseOptions(flags: Flags): ParseArgsConfig['options'] {
  return Object.fromEntries(
    Object.entries(flags).map(([name, { placeholder, short, repeatable = false }]) => [
      name,
      { type: placeholder ? 'string' : 'boolean', multiple: repeatable, ...(short && { short }) },
    ]),
  );
}

export function settingFlags(names: readonly SettingName[]): Flags {
  return Object.fromEntries(
    names.map((name) => {
      const setting: Setting<unknown> = SETTINGS[name];
      const source = setting.default ? `${variableOf(name)}, default ${setting.default}` : variableOf(name);
      return [
        flagOf(name),
        { placeholder: setting.placeholder, description: `${setting.description} [${source}]` },
      ];
    }),
  );
}

/** A flag for each URL parameter: `--max-groups` for `max_groups`. */
export function parameterFlags(parameters: Parameters): Flags {
  return Object.fromEntries(
    Object.entries(parameters).map(([name, { type, description, enum: choices }]) => [
      name.replaceAll('_', '-'),
      {
        description: choices ? `${description}: ${choices.join(', ')}` : description,
        placeholder: choices ? 'WORD' : type === 'integer' ? 'N' : 'TEXT',
        repeatable: type === 'array',
      },
    ]),
  );
}

/** The checked values of `parameterFlags`, under their names in a URL. */
export function readParameters(parameters: Parameters, values: Values): object {
  return Object.fromEntries(
    Object.entries(parameters).flatMap(([name, { type, minimum, enum: choices }]) => {
      const flag = name.replaceAll('_', '-');
      const value = values[flag];
      if (value === undefined) return [];
      if (choices) return [[name, parseChoice(`--${flag}`, value, choices)]];
      return [[name, type === 'integer' ? parseCount(`--${flag}`, value, minimum) : value]];
    }),
  );
}
