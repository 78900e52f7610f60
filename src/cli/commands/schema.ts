import { parseChoice } from '../../core/query.ts';
import { summarize } from '../../core/schema.ts';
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
      const fields = await engine.schema(localInput(files, progress)).finally(() => progress.stop());
      const columns = summarize(fields).map(({ name, type, readable }) => ({
        name,
        type: readable ? type : `${type} (not readable)`,
      }));
      const rows = [['column', 'type'], ...columns.map(({ name, type }) => [name, type])];
      process.stdout.write(
        format === 'json' ? `${JSON.stringify(columns)}\n` : new TableLayout(rows).table(rows),
      );
    });
    // The rest of a stream is not needed.
    if (files[0] === STDIN) process.stdin.destroy();
  },
};
