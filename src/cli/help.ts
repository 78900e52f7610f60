import type { Command } from './command.ts';

const LINE_WIDTH = 100;

export function overview(commands: Readonly<Record<string, { readonly summary: string }>>): string {
  return `Usage: swissagg COMMAND [OPTIONS]

GROUP BY over Apache Arrow, from a shell or as a service.

Commands:
${twoColumns(Object.entries(commands).map(([name, { summary }]) => [name, summary]))}

Options:
${twoColumns([
  ['-h, --help', "Show this help, or after a command, that command's"],
  ['-v, --version', 'Show the version'],
])}

Exit codes: 0 done, 1 failed, 2 bad command line or setting, 3 service busy or unreachable.
`;
}

export function commandHelp(name: string, summary: string, { operands, flags, examples }: Command): string {
  const options = Object.entries(flags).map(
    ([flag, { short, placeholder = '', description }]): Entry => [
      `${short ? `-${short}, ` : ''}--${flag} ${placeholder}`,
      description,
    ],
  );
  return `${`Usage: swissagg ${name} [OPTIONS] ${operands}`.trim()}

${summary}.

Options:
${twoColumns([...options, ['-h, --help', 'Show this help']])}

Examples:
${examples.map((example) => `  ${example}`).join('\n')}
`;
}

type Entry = readonly [term: string, description: string];

function twoColumns(entries: readonly Entry[]): string {
  const indent = 4 + Math.max(...entries.map(([term]) => term.length));
  const line = new RegExp(`\\S.{0,${LINE_WIDTH - indent - 1}}(?= |$)`, 'g');
  return entries
    .map(
      ([term, description]) =>
        `  ${term}`.padEnd(indent) + description.match(line)!.join(`\n${' '.repeat(indent)}`),
    )
    .join('\n');
}
