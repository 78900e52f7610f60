import { randomBytes } from 'node:crypto';
import type { IncomingMessage } from 'node:http';
import type { FastifyReply, FastifyRequest } from 'fastify';
import { ERRORS } from '../../core/errors.ts';
import type { Metrics } from '../metrics.ts';
import type { Part, RequestRecord } from '../service.ts';
import { toProblem } from './problems.ts';

const ID_PREFIX = randomBytes(4).toString('hex');
let requestCount = 0;

/** The caller's own id if it is a plain word, so that logs can be joined. */
export function requestId({ headers }: IncomingMessage): string {
  const given = headers['x-request-id'];
  return typeof given === 'string' && /^[\w.-]{1,64}$/.test(given) ? given : `${ID_PREFIX}-${++requestCount}`;
}

/** Logs one line and counts each request, however it ends. */
export const observe: Part = (app, { metrics }) => {
  app.decorateRequest('record');
  app.addHook('onRequest', (request, reply, done) => {
    const start = performance.now();
    request.record = { upload: undefined, statistics: undefined, error: undefined };
    reply.header('x-request-id', request.id);
    reply.raw.on('close', () => report(request, reply, performance.now() - start, metrics));
    done();
  });
};

/** URLs, headers and error messages stay out of the log: they can hold a token, a literal or a row's value. */
function report(request: FastifyRequest, reply: FastifyReply, elapsed: number, metrics: Metrics): void {
  const { upload, statistics, error } = request.record;
  const route = request.routeOptions.url ?? 'unknown';
  const hungUp = reply.raw.writableFinished ? undefined : 'cancelled';
  const code = error ? toProblem(error).code : hungUp;
  const status = code ? ERRORS[code].status : reply.statusCode;
  const bytes = upload?.received;

  metrics.duration.observe({ route, status }, elapsed / 1000);
  if (code) metrics.errors.inc({ code });
  if (bytes) metrics.bytes.inc(bytes);
  if (statistics) {
    metrics.rows.inc(statistics.rows);
    metrics.groups.inc(statistics.groups);
  }

  const line = {
    method: request.method,
    route,
    status,
    code,
    ms: Math.round(elapsed * 100) / 100,
    bytes,
    rows: statistics?.rows,
    groups: statistics?.groups,
  };
  if (code === 'internal') request.log.error({ ...line, error: withoutMessage(error) }, 'request');
  else request.log[request.routeOptions.config.public && !code ? 'debug' : 'info'](line, 'request');
}

function withoutMessage(error: RequestRecord['error']): object | undefined {
  if (!(error instanceof Error)) return undefined;
  const { name, code, message, stack = '', cause } = error as NodeJS.ErrnoException;
  const frames = stack.replace(message, '').match(/(?<=^ {4}at ).*/gm);
  return { name, code, frames, cause: withoutMessage(cause) };
}
