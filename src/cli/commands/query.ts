import { QUERY_PARAMETERS } from '../../core/parameters.ts';
import { type Command, parameterFlags } from '../command.ts';
import { JOB_FLAGS, readQuery, runJob } from '../job.ts';
import { OUTPUT_FLAGS } from '../output.ts';

export const command: Command = {
  operands: '[FILE...]',
  flags: { ...parameterFlags(QUERY_PARAMETERS), ...OUTPUT_FLAGS, ...JOB_FLAGS },
  examples: [
    "swissagg query sample.arrow --by origin --agg 'avg(delay)'",
    "swissagg query *.arrow --sql 'SELECT origin, count(*) GROUP BY ALL' -o counts.json",
    'cat sample.arrow | swissagg query --by origin --url http://localhost:8080',
  ],

  run(values, operands) {
    const query = readQuery(values);
    return runJob(values, operands, {
      writes: 'rows',
      local: (engine, input, options) => engine.run(input, query, options),
      remote: (client, input, options) => client.aggregateToStream(input, query, options),
    });
  },
};
