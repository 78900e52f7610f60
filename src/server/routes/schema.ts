import { summarize } from '../../core/schema.ts';
import { ARROW_BODY, jsonResponse, only, PROBLEM_RESPONSE } from '../schemas.ts';
import type { Part } from '../service.ts';

const COLUMN = jsonResponse('A column, or a field of a struct', {
  name: { type: 'string', description: 'The path, with dots' },
  path: { type: 'array', items: { type: 'string' } },
  type: { type: 'string' },
  readable: { type: 'boolean', description: 'Whether a query can read it' },
});

const schema = {
  operationId: 'schema',
  summary: 'List the columns of Arrow input',
  querystring: only(),
  body: ARROW_BODY,
  response: {
    200: jsonResponse('The columns, as queries see them', { columns: { type: 'array', items: COLUMN } }),
    default: PROBLEM_RESPONSE,
  },
};

export const inputSchema: Part = (app, { engine, traffic }) => {
  app.post('/v1/schema', { schema }, (request, reply) =>
    traffic.serve(request, reply, async (exchange) => {
      const fields = await engine.schema(await exchange.admit());
      await exchange.sendJson(JSON.stringify({ columns: summarize(fields) }));
    }),
  );
};
