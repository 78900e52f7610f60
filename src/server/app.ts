import swagger from '@fastify/swagger';
import { type FastifyBaseLogger, type FastifyInstance, fastify, LogController } from 'fastify';
import type { Engine } from '../engine/api.ts';
import { DataDirectory } from './data-directory.ts';
import { Traffic } from './exchange/traffic.ts';
import { createMetrics } from './metrics.ts';
import { access } from './plugins/access.ts';
import { observe, requestId } from './plugins/observe.ts';
import { answerClientError, MAX_HEADER_BYTES, problems, sendProblem } from './plugins/problems.ts';
import { describeViolation, escapeRawBytes, requests } from './plugins/requests.ts';
import { ROUTES } from './routes/index.ts';
import { OPENAPI_OPTIONS } from './routes/openapi.ts';
import type { Part, Service } from './service.ts';
import type { Settings } from './settings.ts';

/** Their hooks run in this order. */
const PLUGINS: readonly Part[] = [observe, problems, access, requests];

/** The application, not yet listening. Closing it finishes running requests, and leaves the engine open. */
export async function buildApp(
  engine: Engine,
  settings: Settings,
  logger: FastifyBaseLogger,
): Promise<FastifyInstance> {
  const app = fastify({
    loggerInstance: logger,
    logController: new LogController({ disableRequestLogging: true, requestIdLogLabel: 'id' }),
    genReqId: requestId,
    http: { maxHeaderSize: MAX_HEADER_BYTES },
    routerOptions: { maxParamLength: MAX_HEADER_BYTES },
    rewriteUrl: escapeRawBytes,
    ajv: { customOptions: { removeAdditional: false, verbose: true } },
    schemaErrorFormatter: describeViolation,
    frameworkErrors: sendProblem,
    clientErrorHandler: answerClientError,
    // Probes are answered while traffic drains, however long that takes. Only then are connections closed.
    return503OnClosing: false,
    pluginTimeout: 0,
    forceCloseConnections: true,
  });
  // Response schemas only describe. Fastify's serializers would drop what they do not name.
  app.setSerializerCompiler(() => JSON.stringify);

  const data = new DataDirectory(engine, logger, settings.dataDir);
  // A directory that was asked for must be usable, and this server's alone, from the start.
  if (settings.dataDir !== undefined) await data.open();
  app.addHook('onClose', () => data.close());

  const traffic = new Traffic(settings, engine.usage().budgetBytes);
  const service: Service = { engine, data, settings, traffic, metrics: createMetrics(engine, traffic.gates) };
  app.addHook('preClose', () => traffic.drain());

  for (const plugin of PLUGINS) plugin(app, service);
  await app.register(swagger, OPENAPI_OPTIONS);
  for (const route of ROUTES) route(app, service);
  return app;
}
