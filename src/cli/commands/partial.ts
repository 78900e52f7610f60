import { BUCKET_PARAMETERS, QUERY_PARAMETERS } from '../../core/parameters.ts';
import { type Command, parameterFlags, readParameters } from '../command.ts';
import { JOB_FLAGS, readQuery, runJob } from '../job.ts';
import { OUTPUT_FLAGS } from '../output.ts';

export const command: Command = {
  operands: '[FILE...]',
  flags: {
    ...parameterFlags({ ...QUERY_PARAMETERS, ...BUCKET_PARAMETERS }),
    output: OUTPUT_FLAGS.output!,
    ...JOB_FLAGS,
  },
  examples: ["swissagg partial jan.arrow --by origin --agg 'median(delay)' -o jan.state"],

  run(values, operands) {
    const query = readQuery(values);
    const own = readParameters(BUCKET_PARAMETERS, values);
    return runJob(values, operands, {
      writes: 'state',
      local: (engine, input, options) => engine.runPartial(input, query, { ...options, ...own }),
      remote: (client, input, options) => client.partialToStream(input, query, { ...options, ...own }),
    });
  },
};
