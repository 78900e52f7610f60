import { PROBLEM_RESPONSE } from '../schemas.ts';
import type { Part } from '../service.ts';

const schema = {
  operationId: 'metrics',
  summary: 'Report metrics to Prometheus',
  response: {
    200: {
      description: 'The text exposition format',
      content: { 'text/plain': { schema: { type: 'string' } } },
    },
    default: PROBLEM_RESPONSE,
  },
};

export const metrics: Part = (app, { metrics: { registry } }) => {
  app.get('/metrics', { schema }, (_request, reply) => {
    reply.type(registry.contentType);
    return registry.metrics();
  });
};
