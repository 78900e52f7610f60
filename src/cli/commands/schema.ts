import { parseChoice } from '../../core/query.ts';
import type { InputField } from '../../core/schema.ts';
import { typeName } from '../../core/types.ts';
import { type Command, UsageError } from '../command.ts';
import { STDIN } from '../concatenate.ts';
import { inputFiles, localInput } from '../input.ts';
import { withEngine } from '../local.ts';
import { Progress } from '../progress.ts';
import { TableLayout } from '../table.ts';

export const command: Command = {
  operands: '[FILE]',
  flags: { format: { placeholder: 'WORD', description: 'table (the default) or json' } },
  examples: ['swissagg schema sample.arrow'],

  async run(values, operands) {
    const format = parseChoice('--format', values.format ?? 'table', ['table', 'json']);
    if (operands.length > 1) throw new UsageError('Name one file at a time.');
    const files = inputFiles(operands);
    await withEngine(values, async (engine) => {
      const progress = new Progress();
      const columns = flatten(
        await engine.schema(localInput(files, progress)).finally(() => progress.stop()),
      );
      const rows = [['column', 'type'], ...columns.map(({ name, type }) => [name, type])];
      process.stdout.write(
        format === 'json' ? `${JSON.stringify(columns)}\n` : new TableLayout(rows).table(rows),
      );
    });
    // The rest of a stream is not needed.
    if (files[0] === STDIN) process.stdin.destroy();
  },
};

/** A struct's fields are columns too, under dotted names. */
function flatten(fields: readonly InputField[], prefix = ''): { name: string; type: string }[] {
  return fields.flatMap(({ name, type }) => {
    if (type.kind === 'struct') return flatten(type.fields, `${prefix}${name}.`);
    return {
      name: prefix + name,
      type: type.kind === 'unsupported' ? `${type.name} (not readable)` : typeName(type),
    };
  });
}
