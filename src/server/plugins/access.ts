import { createHash, timingSafeEqual } from 'node:crypto';
import cors from '@fastify/cors';
import type { FastifyRequest } from 'fastify';
import { SwissaggError } from '../../core/errors.ts';
import type { Part } from '../service.ts';
import { isLoopback, type Settings } from '../settings.ts';

type Check = (request: FastifyRequest) => void;

/** Decides who may call. CORS comes before the token, since a browser's preflight carries none. */
export const access: Part = (app, { settings }) => {
  const enforce = (check: Check): void => {
    app.addHook('onRequest', (request, _reply, done) => {
      check(request);
      done();
    });
  };

  if (isLoopback(settings.host)) enforce(hostCheck(settings));
  enforce(originCheck(settings));
  if (settings.corsOrigins) {
    app.register(cors, {
      origin: settings.corsOrigins,
      methods: ['GET', 'POST', 'PUT', 'DELETE'],
      exposedHeaders: ['server-timing', 'retry-after', 'x-request-id'],
      maxAge: 600,
    });
  }
  const { token } = settings;
  if (token !== undefined) app.after(() => enforce(tokenCheck(token)));
};

/** A web page can point a name of its own at 127.0.0.1, and would then count as the same origin. */
function hostCheck({ allowedHosts = [] }: Settings): Check {
  let lastAccepted: string | undefined;
  return ({ headers: { host } }) => {
    if (host === undefined || host === lastAccepted) return;
    const name = host.replace(/:\d*$/, '').toLowerCase();
    if (!isLoopback(name) && !allowedHosts.includes(name)) {
      throw new SwissaggError(
        'forbidden',
        `The host name '${name}' is not allowed. Use localhost, or add it to the service's --allowed-hosts.`,
      );
    }
    lastAccepted = host;
  };
}

/** Browsers send a plain POST from any page without asking first, so CORS alone would not stop it. */
function originCheck({ corsOrigins = [] }: Settings): Check {
  return ({ headers: { origin, host } }) => {
    if (origin === undefined || origin === `http://${host}` || origin === `https://${host}`) return;
    if (corsOrigins.includes(origin)) return;
    throw new SwissaggError(
      'forbidden',
      `Pages from ${origin} are not allowed. Add it to the service's --cors-origins.`,
    );
  };
}

function tokenCheck(token: string): Check {
  // Digests have one length, so the comparison gives away neither the token nor its length.
  const digest = (text: string): Buffer => createHash('sha256').update(text).digest();
  const expected = digest(token);
  return (request) => {
    if (request.routeOptions.config.public) return;
    const given = /^Bearer +(\S+)$/i.exec(request.headers.authorization ?? '')?.[1];
    if (given !== undefined && timingSafeEqual(digest(given), expected)) return;
    const cause = given === undefined ? 'The request has no token' : 'The token is wrong';
    throw new SwissaggError(
      'unauthorized',
      `${cause}. Send the service's token as 'Authorization: Bearer …'.`,
    );
  };
}
