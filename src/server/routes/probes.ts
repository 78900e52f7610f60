import { jsonResponse, PROBLEM_RESPONSE } from '../schemas.ts';
import type { Part } from '../service.ts';

const config = { public: true };
const OK = jsonResponse('All is well', { status: { type: 'string', enum: ['ok'] } });

export const probes: Part = (app, { traffic }) => {
  const health = { operationId: 'health', summary: 'Tell that the process is alive', response: { 200: OK } };
  app.get('/healthz', { config, schema: health }, () => ({ status: 'ok' }));

  const readiness = {
    operationId: 'readiness',
    summary: 'Tell whether requests are admitted',
    response: { 200: OK, 503: PROBLEM_RESPONSE },
  };
  app.get('/readyz', { config, schema: readiness }, () => {
    traffic.assertAdmitting();
    return { status: 'ok' };
  });
};
