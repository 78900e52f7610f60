#!/usr/bin/env node
import { parseArgs } from 'node:util';
import { SwissaggError } from '../core/errors.ts';
import { type Command, EXIT, parseOptions, UsageError } from './command.ts';
import { COMMANDS } from './commands/index.ts';
import { commandHelp, overview } from './help.ts';
import { harmless } from './terminal.ts';

const words = process.argv.slice(2);
const [name = '', ...args] = words[0] === 'help' ? [...words.slice(1), '--help'] : words;
const entry = Object.hasOwn(COMMANDS, name) ? COMMANDS[name] : undefined;

// The reader has all that it wants, as with `| head`.
process.stdout.on('error', (error: NodeJS.ErrnoException) =>
  process.exit(error.code === 'EPIPE' ? EXIT.ok : report(error)),
);

try {
  if (entry) await run((await entry.load()).command, entry.summary);
  else await runWithoutCommand();
} catch (error) {
  process.exitCode = report(error);
  // Input that has not ended would keep the process alive.
  process.stderr.write('', () => process.exit());
}

async function run(command: Command, summary: string): Promise<void> {
  const options = { ...parseOptions(command.flags), help: { type: 'boolean', short: 'h' } } as const;
  // parseArgs would suggest that an unknown flag is a file's name.
  for (const token of parseArgs({ args, options, strict: false, tokens: true }).tokens) {
    if (token.kind === 'option' && !Object.hasOwn(options, token.name))
      throw new UsageError(`There is no flag ${token.rawName}.`);
  }
  const { values, positionals, tokens } = parseArgs({
    args,
    options,
    allowPositionals: command.operands !== '',
    tokens: true,
  });
  if (values.help) {
    process.stdout.write(commandHelp(name, summary, command));
    return;
  }
  // parseArgs would keep only the last, and so drop the first of two filters.
  const given = tokens.flatMap((token) =>
    token.kind === 'option' && !command.flags[token.name]?.repeatable ? [token.name] : [],
  );
  const repeated = given.find((flag, position) => given.indexOf(flag) < position);
  if (repeated) throw new UsageError(`--${repeated} may be given only once.`);
  await command.run(values, positionals);
}

async function runWithoutCommand(): Promise<void> {
  if (name === '--version' || name === '-v')
    console.log((await import('../core/manifest.ts')).MANIFEST.version);
  else if (name === '--help' || name === '-h') process.stdout.write(overview(COMMANDS));
  else
    throw new UsageError(
      `${name ? `There is no command '${name}'` : 'No command was given'}. The commands are ${Object.keys(COMMANDS).join(', ')}.`,
    );
}

/** Prints the error, and returns its exit code. */
function report(error: unknown): number {
  const { code = '', message, syscall, stack } = error as NodeJS.ErrnoException;
  const isUsage = error instanceof UsageError || String(code).startsWith('ERR_PARSE_ARGS');
  const isExpected = isUsage || error instanceof SwissaggError || syscall !== undefined;
  const lines = String(isExpected ? message : (stack ?? error)).split('\n');
  console.error(`swissagg: ${lines.map(harmless).join('\n')}`);
  if (isUsage) console.error(`See 'swissagg ${entry ? `${name} ` : ''}--help'.`);
  if (isUsage || code === 'invalid_option') return EXIT.usage;
  return code === 'unavailable' ? EXIT.unavailable : EXIT.failed;
}
