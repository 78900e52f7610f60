import { SwissaggError } from '../core/errors.ts';
import type { ParsedOptions } from '../core/query.ts';
import { Aggregation } from './aggregation/aggregation.ts';
import type { Result } from './api.ts';
import type { Source } from './input/source.ts';
import type { PreparedQuery } from './prepared.ts';
import { ArenaResult } from './result.ts';
import type { Session } from './session.ts';

/** Runs a query over all of a source. The result takes the session over. */
export async function execute(
  session: Session,
  source: Source,
  query: PreparedQuery,
  options: ParsedOptions,
): Promise<Result> {
  const timings: Record<string, number> = {};
  let started = performance.now();
  const endPhase = (name: string): void => {
    const now = performance.now();
    timings[name] = now - started;
    started = now;
  };

  const aggregation = new Aggregation(session, query, options);
  for await (const batch of source.batches(query.plan.columns.map(({ path }) => path))) {
    await aggregation.push(batch);
  }
  await aggregation.drain();
  endPhase('partial');

  const emitted = await aggregation.finish();
  const groups = emitted.reduce((sum, part) => sum + part.groups, 0);
  if (groups > (options.max_groups ?? Infinity)) {
    throw new SwissaggError(
      'too_many_groups',
      `There are more than ${options.max_groups} groups. Raise max_groups, or set overflow=rest.`,
    );
  }
  endPhase('final');

  const { rows, keyModes, strategies } = aggregation;
  const { peakBytes } = session.lease;
  const statistics = { rows, groups, keyModes, strategies, peakBytes, spilledBytes: 0, timings };
  return new ArenaResult(
    session,
    query,
    emitted.flatMap(({ batches }) => batches),
    statistics,
  );
}
