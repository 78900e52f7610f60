import { assertEmittable, MERGE_PARAMETERS, type MergeParameters } from '../../core/parameters.ts';
import { type Command, parameterFlags, readParameters } from '../command.ts';
import { JOB_FLAGS, runJob } from '../job.ts';
import { OUTPUT_FLAGS } from '../output.ts';

export const command: Command = {
  operands: '[STATE...]',
  flags: { ...parameterFlags(MERGE_PARAMETERS), ...OUTPUT_FLAGS, ...JOB_FLAGS },
  examples: ['swissagg merge jan.state feb.state', 'swissagg merge *.state --emit state -o year.state'],

  run(values, operands) {
    const own: MergeParameters = readParameters(MERGE_PARAMETERS, values);
    assertEmittable({ ...values, ...own });
    return runJob(own.emit === 'bucket' ? { format: 'arrow', ...values } : values, operands, {
      writes: own.emit === 'state' ? 'state' : 'rows',
      local: (engine, input, options) => engine.runMerge(input, { ...options, ...own }),
      remote: (client, input, options) => client.mergeToStream(input, { ...options, ...own }),
    });
  },
};
