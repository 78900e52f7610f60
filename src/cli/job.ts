import type { Client, ClientInput } from '../client/index.ts';
import type { OutputOptions } from '../core/output.ts';
import { OPTION_PARAMETERS, optionsFrom, QUERY_PARAMETERS, queryFrom } from '../core/parameters.ts';
import type { Query, QueryOptions } from '../core/query.ts';
import type { Engine, Input, Result } from '../engine/api.ts';
import { type Flags, parameterFlags, readParameters, UsageError, type Values } from './command.ts';
import { inputFiles, localInput, remoteInput } from './input.ts';
import { ENGINE_FLAGS, exitOnSignals, withEngine } from './local.ts';
import { openOutput } from './output.ts';
import { Progress } from './progress.ts';
import { connect, REMOTE_FLAGS } from './remote.ts';

/** Work that turns input files into one output, in this process or at a service. */
export interface Job {
  readonly writes: 'rows' | 'state';
  local(engine: Engine, input: Input, options: QueryOptions): Promise<Result>;
  remote(
    client: Client,
    input: ClientInput,
    options: QueryOptions & OutputOptions,
  ): AsyncIterable<Uint8Array>;
}

export const JOB_FLAGS: Flags = { ...REMOTE_FLAGS, ...ENGINE_FLAGS, ...parameterFlags(OPTION_PARAMETERS) };

export function readQuery(values: Values): Query {
  if (!(values.sql ?? values.by ?? values.agg))
    throw new UsageError('There is no query. Give --sql, or --by and --agg.');
  return queryFrom(readParameters(QUERY_PARAMETERS, values));
}

export async function runJob(values: Values, operands: readonly string[], job: Job): Promise<void> {
  const options = optionsFrom(readParameters(OPTION_PARAMETERS, values));
  const files = inputFiles(operands);
  const isState = job.writes === 'state';
  exitOnSignals();

  const progress = new Progress();
  try {
    const output = await openOutput(isState ? { ...values, format: 'arrow' } : values, files, progress);
    if (values.url !== undefined) {
      const asked = isState ? options : { ...options, ...output.options };
      await output.write(job.remote(await connect(values), remoteInput(files, progress), asked));
      return;
    }
    const [{ loadEncoder }, { chunksOf }] = await Promise.all([
      import('../formats/index.ts'),
      import('../engine/result.ts'),
    ]);
    const encode = await loadEncoder(output.options.format, output.options);
    await withEngine(values, async (engine) => {
      const result = await job.local(engine, localInput(files, progress), options);
      const streams = result.streams();
      await output
        .write(isState ? chunksOf(streams) : encode(result.fields, result.batches(), streams[0]!.metadata))
        .finally(() => result.release());
    });
  } finally {
    progress.stop();
  }
}
