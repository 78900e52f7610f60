import {
  OPTION_PARAMETERS,
  optionsFrom,
  QUERY_PARAMETERS,
  type QueryParameters,
  queryFrom,
} from '../../core/parameters.ts';
import { type Command, parameterFlags, readParameters, UsageError } from '../command.ts';
import { inputFiles, localInput, remoteInput } from '../input.ts';
import { ENGINE_FLAGS, exitOnSignals, withEngine } from '../local.ts';
import { OUTPUT_FLAGS, openOutput } from '../output.ts';
import { Progress } from '../progress.ts';
import { connect, REMOTE_FLAGS } from '../remote.ts';

export const command: Command = {
  operands: '[FILE...]',
  flags: {
    ...parameterFlags(QUERY_PARAMETERS),
    ...OUTPUT_FLAGS,
    ...REMOTE_FLAGS,
    ...ENGINE_FLAGS,
    ...parameterFlags(OPTION_PARAMETERS),
  },
  examples: [
    "swissagg query sample.arrow --by origin --agg 'avg(delay)'",
    "swissagg query *.arrow --sql 'SELECT origin, count(*) GROUP BY ALL' -o counts.json",
    'cat sample.arrow | swissagg query --by origin --url http://localhost:8080',
  ],

  async run(values, operands) {
    const parameters: QueryParameters = readParameters({ ...QUERY_PARAMETERS, ...OPTION_PARAMETERS }, values);
    if (!(values.sql ?? values.by ?? values.agg))
      throw new UsageError('There is no query. Give --sql, or --by and --agg.');
    const query = queryFrom(parameters);
    const options = optionsFrom(parameters);
    const files = inputFiles(operands);
    exitOnSignals();

    const progress = new Progress();
    try {
      const output = await openOutput(values, files, progress);
      if (values.url !== undefined) {
        const client = await connect(values);
        await output.write(
          client.aggregateToStream(remoteInput(files, progress), query, { ...options, ...output.options }),
        );
        return;
      }
      const { loadEncoder } = await import('../../formats/index.ts');
      const encode = await loadEncoder(output.options.format, output.options);
      await withEngine(values, async (engine) => {
        const result = await engine.run(localInput(files, progress), query, options);
        await output.write(encode(result.fields, result.batches())).finally(() => result.release());
      });
    } finally {
      progress.stop();
    }
  },
};
