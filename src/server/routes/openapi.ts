import type { SwaggerOptions } from '@fastify/swagger';
import { MANIFEST } from '../../core/manifest.ts';
import { jsonResponse } from '../schemas.ts';
import type { Part } from '../service.ts';

export const OPENAPI_OPTIONS: SwaggerOptions = {
  openapi: {
    openapi: '3.0.3',
    info: { title: MANIFEST.name, description: MANIFEST.description, version: MANIFEST.version },
    components: { securitySchemes: { token: { type: 'http', scheme: 'bearer' } } },
    // The token is needed only where the service has one.
    security: [{ token: [] }, {}],
  },
  transform: ({ schema, url, route }) => ({
    url,
    schema: route.config?.public ? { ...schema, security: [] } : schema,
  }),
};

const schema = {
  operationId: 'openapi',
  summary: 'Describe this API',
  response: { 200: jsonResponse('An OpenAPI document') },
};

export const openapi: Part = (app) => {
  app.get('/openapi.json', { config: { public: true }, schema }, () => app.swagger());
};
