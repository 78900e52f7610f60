import type { FastifyReply, FastifyRequest } from 'fastify';
import { SwissaggError } from '../core/errors.ts';
import { FORMATS, type Format, MEDIA_TYPES, type OutputOptions } from '../core/output.ts';
import type { Result, Statistics } from '../engine/api.ts';
import { byteLengthOf, chunksOf } from '../engine/result.ts';
import { loadEncoder } from '../formats/index.ts';
import type { Exchange } from './exchange/exchange.ts';

/** Sends a result, and releases it whatever happens. */
export type ResultSender = (exchange: Exchange, result: Result) => Promise<void>;

/** Settles the format before any work, so that a bad one is refused before the upload. */
export async function resultSender(
  request: FastifyRequest<{ Querystring: OutputOptions }>,
  reply: FastifyReply,
): Promise<ResultSender> {
  const format = request.query.format ?? negotiate(request.headers.accept);
  const encode = await loadEncoder(format, request.query);
  const contentType = format === 'csv' ? `${MEDIA_TYPES.csv}; charset=utf-8` : MEDIA_TYPES[format];
  return async (exchange, result) => {
    try {
      noteStatistics(reply, result.statistics);
      await exchange.send(
        contentType,
        encode(result.fields, result.batches(), result.streams()[0]!.metadata),
      );
    } finally {
      result.release();
    }
  };
}

/** A state is always an Arrow stream, and has a length however long it is. */
export function stateSender(reply: FastifyReply): ResultSender {
  return async (exchange, result) => {
    try {
      noteStatistics(reply, result.statistics);
      const streams = result.streams();
      await exchange.send(MEDIA_TYPES.arrow, chunksOf(streams), byteLengthOf(streams));
    } finally {
      result.release();
    }
  };
}

/** For the `Server-Timing` header, the log and the metrics. */
export function noteStatistics(reply: FastifyReply, statistics: Statistics): void {
  const phases = Object.entries(statistics.timings).map(
    ([phase, ms]) => `${phase};dur=${Math.round(ms * 100) / 100}`,
  );
  reply.header('server-timing', phases.join(', '));
  reply.request.record.statistics = statistics;
}

/** RFC 9110: a format's weight comes from the most specific range that matches it. */
function negotiate(accept: string | undefined): Format {
  if (!accept || accept === '*/*') return 'arrow';
  const ranges = accept
    .toLowerCase()
    .split(',')
    .map((item) => ({
      type: item.split(';', 1)[0]!.trim(),
      weight: Number(/;\s*q=([\d.]+)/.exec(item)?.[1] ?? 1),
    }));
  const offers = FORMATS.flatMap((format) => {
    const type = MEDIA_TYPES[format];
    const matches = [type, type.replace(/\/.*/, '/*'), '*/*'].map((name) =>
      ranges.findIndex((range) => range.type === name),
    );
    const vagueness = matches.findIndex((position) => position >= 0);
    const position = matches[vagueness] ?? -1;
    const weight = ranges[position]?.weight ?? 0;
    return weight > 0 ? [{ format, weight, vagueness, position }] : [];
  });
  const [best] = offers.sort(
    (a, b) => b.weight - a.weight || a.vagueness - b.vagueness || a.position - b.position,
  );
  if (best) return best.format;
  throw new SwissaggError(
    'not_acceptable',
    `Accept allows none of ${Object.values(MEDIA_TYPES).join(', ')}. Allow one, or give format.`,
  );
}
