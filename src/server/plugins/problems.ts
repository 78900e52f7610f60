import { type IncomingMessage, type OutgoingHttpHeaders, STATUS_CODES } from 'node:http';
import type { Socket } from 'node:net';
import type { FastifyError, FastifyReply, FastifyRequest } from 'fastify';
import { ERRORS, type Problem, SwissaggError } from '../../core/errors.ts';
import { declaredLength } from '../exchange/upload.ts';
import type { Part } from '../service.ts';

export const PROBLEM_TYPE = 'application/problem+json';

/** Room for 64 KiB of query text with every byte escaped, and for the other headers. */
export const MAX_HEADER_BYTES = 256 * 1024;

/** After an early error, the rest of the request is discarded for this long, or until a pause this long. */
export const LINGER_MILLISECONDS = { total: 30_000, pause: 5000 } as const;

const RETRY_AFTER_SECONDS = 1;
const METHODS = ['GET', 'POST', 'PUT', 'DELETE'] as const;

/** Answers every failure with problem details. */
export const problems: Part = (app) => {
  app.setErrorHandler(sendProblem);
  app.setNotFoundHandler((request, reply) => {
    const url = request.url.split('?', 1)[0]!;
    const allowed = METHODS.filter((method) => app.findRoute({ method, url })).join(', ');
    if (!allowed) throw new SwissaggError('not_found', `There is no route ${url}. /openapi.json lists them.`);
    reply.header('allow', allowed);
    const hint = request.method === 'PUT' && allowed === 'POST' ? ' With curl -T, add -X POST.' : '';
    throw new SwissaggError('method_not_allowed', `${url} takes ${allowed}, not ${request.method}.${hint}`);
  });
};

export function toProblem(error: unknown): Problem {
  const { code, message } = error instanceof SwissaggError ? error : translate(error as FastifyError);
  return { ...ERRORS[code], code, detail: message };
}

export function sendProblem(error: unknown, request: FastifyRequest, reply: FastifyReply): void {
  const problem = toProblem(error);
  const body = Buffer.from(JSON.stringify(problem));
  // A URL that the router refuses has passed no hook.
  if (request.record) request.record.error = error;

  reply.headers({ 'content-type': PROBLEM_TYPE, 'content-length': body.length });
  if (problem.status === 503) reply.header('retry-after', RETRY_AFTER_SECONDS);
  if (problem.status === 401) reply.header('www-authenticate', 'Bearer');
  if (problem.status === 408) reply.header('connection', 'close');
  const response = reply.hijack().raw.writeHead(problem.status, reply.getHeaders() as OutgoingHttpHeaders);

  const { raw } = request;
  if (raw.complete || raw.destroyed || declaredLength(raw) === 0) {
    raw.resume();
    response.end(body);
    return;
  }
  // Closing a socket with unread bytes resets it, and a client that is still sending would lose the answer.
  response.write(body);
  linger(raw, raw.socket, () => response.end());
}

/** For bytes that never became a request. */
export function answerClientError(error: NodeJS.ErrnoException, socket: Socket): void {
  // While the socket lingers, the parser refuses each further chunk anew.
  if (socket.writableEnded) return;
  if (!socket.writable || (socket as { _httpMessage?: { headersSent: boolean } })._httpMessage?.headersSent) {
    socket.destroy();
    return;
  }
  const problem = toProblem(describeClientError(error));
  const body = JSON.stringify(problem);
  const head = [
    `HTTP/1.1 ${problem.status} ${STATUS_CODES[problem.status]}`,
    `content-type: ${PROBLEM_TYPE}`,
    `content-length: ${Buffer.byteLength(body)}`,
    'connection: close',
  ];
  socket.end(`${head.join('\r\n')}\r\n\r\n${body}`);
  linger(socket, socket, () => socket.destroy());
}

function describeClientError({ code, message }: NodeJS.ErrnoException): SwissaggError {
  if (code === 'HPE_HEADER_OVERFLOW') {
    return new SwissaggError(
      'limit_exceeded',
      `The URL and headers are longer than ${MAX_HEADER_BYTES} bytes. Shorten the query.`,
    );
  }
  if (code === 'ERR_HTTP_REQUEST_TIMEOUT')
    return new SwissaggError('stalled', 'The headers did not arrive in time.');
  return new SwissaggError(
    'invalid_request',
    `${message}. In a URL, percent-encode spaces and whatever is not ASCII, as curl's --url-query does.`,
  );
}

/** Discards the rest of `input`. If it does not end in time, the connection is closed. */
function linger(input: IncomingMessage | Socket, socket: Socket, onEnd: () => void): void {
  const close = (): void => void socket.destroy();
  const total = setTimeout(close, LINGER_MILLISECONDS.total).unref();
  const pause = setTimeout(close, LINGER_MILLISECONDS.pause).unref();
  const stopTimers = (): void => [total, pause].forEach(clearTimeout);
  input.on('data', () => pause.refresh());
  input.on('end', stopTimers).on('end', onEnd).resume();
}

function translate(error: FastifyError | undefined): SwissaggError {
  if (error?.statusCode !== undefined && error.statusCode < 500)
    return new SwissaggError('invalid_request', error.message);
  return new SwissaggError(
    'internal',
    "The service failed. Its log tells where, under this response's X-Request-Id.",
  );
}
