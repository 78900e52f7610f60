import type { IncomingMessage } from 'node:http';
import type { FastifySchemaValidationError } from 'fastify';
import { SwissaggError } from '../../core/errors.ts';
import { badValue } from '../../core/query.ts';
import type { Part } from '../service.ts';

/** Takes requests as clients really send them, and leaves their bodies for routes to stream. */
export const requests: Part = (app) => {
  app.removeAllContentTypeParsers();
  app.addContentTypeParser('*', (_request, _body, done) => done(null));
  // Node would send `100 Continue` at once. An exchange sends it when the request is admitted.
  app.server.on('checkContinue', (request, response) => app.server.emit('request', request, response));

  app.addHook('onRequest', (request, _reply, done) => {
    // The bytes tell what a body is, and Fastify would refuse a malformed type.
    request.raw.headers['content-type'] = undefined;
    assertWellEscaped(request.url);
    done();
  });
};

/** curl sends the UTF-8 of `where=city='Zürich'` unescaped, and Node would read it as Latin-1. */
export function escapeRawBytes({ url = '' }: IncomingMessage): string {
  return url.replace(/[\x80-\xff]/g, (byte) => `%${byte.charCodeAt(0).toString(16)}`);
}

/** The query parser leaves a value with a bad escape undecoded, which would change a literal in silence. */
function assertWellEscaped(url: string): void {
  try {
    if (url.includes('%')) decodeURIComponent(url);
  } catch {
    throw new SwissaggError(
      'invalid_request',
      'The URL has a bad escape. Write text as UTF-8, and % as %25.',
    );
  }
}

/** With Ajv's `verbose` option. */
interface Violation extends FastifySchemaValidationError {
  readonly data?: unknown;
  readonly parentSchema?: { readonly properties?: object; readonly enum?: readonly string[] };
}

export function describeViolation([violation]: Violation[]): SwissaggError {
  const { keyword, instancePath, params, data, parentSchema, message } = violation!;
  const name = instancePath.slice(1);
  if (keyword === 'additionalProperties') {
    const known = Object.keys(parentSchema?.properties ?? {}).join(', ') || 'none';
    return new SwissaggError(
      'invalid_option',
      `There is no parameter '${params.additionalProperty}'. This route takes ${known}. In a value, write & as %26.`,
    );
  }
  if (keyword === 'enum') return badValue(name, data, `one of ${parentSchema?.enum?.join(', ')}`);
  if (Array.isArray(data)) return new SwissaggError('invalid_option', `${name} may be given only once.`);
  if (params.type === 'integer') return badValue(name, data, 'a whole number');
  return new SwissaggError('invalid_option', `${name || 'The request'} ${message}.`);
}
