import type { Definition } from '../../core/aggregations.ts';
import { SwissaggError } from '../../core/errors.ts';
import type { Body } from '../exchange/exchange.ts';
import { SMALL_BODY_BYTES } from '../exchange/upload.ts';
import { jsonResponse, NAME_PARAMETER, only, PROBLEM_RESPONSE } from '../schemas.ts';
import type { Part } from '../service.ts';

const DEFINITION = {
  sql: { type: 'string' },
  schema: {
    type: 'object',
    additionalProperties: { type: 'string' },
    description: "Each column's type in SQL. Without it, the first append fixes the types.",
  },
};

const DESCRIPTION = jsonResponse('A named aggregation', {
  name: { type: 'string' },
  ...DEFINITION,
  rows: { type: 'integer', description: 'Rows of input so far' },
  groups: { type: 'integer' },
  bytes: { type: 'integer', description: 'Of its stored states' },
});

const NAMED = { params: NAME_PARAMETER, querystring: only() };

const LIST = {
  operationId: 'listAggregations',
  summary: 'List the named aggregations',
  querystring: only(),
  response: {
    200: jsonResponse('By name', { aggregations: { type: 'array', items: DESCRIPTION } }),
    default: PROBLEM_RESPONSE,
  },
};

const CREATE = {
  ...NAMED,
  operationId: 'createAggregation',
  summary: 'Create a named aggregation',
  body: {
    content: {
      'application/json': { schema: { type: 'object', required: ['sql'], properties: DEFINITION } },
    },
  },
  response: {
    200: { ...DESCRIPTION, description: 'It was there already' },
    201: DESCRIPTION,
    default: PROBLEM_RESPONSE,
  },
};

const DESCRIBE = {
  ...NAMED,
  operationId: 'describeAggregation',
  summary: 'Describe a named aggregation',
  response: { 200: DESCRIPTION, default: PROBLEM_RESPONSE },
};

const DELETE = {
  ...NAMED,
  operationId: 'deleteAggregation',
  summary: 'Delete a named aggregation',
  response: { 204: { description: 'It is gone', type: 'null' }, default: PROBLEM_RESPONSE },
};

type Named = { Params: { name: string } };

export const aggregations: Part = (app, { data, traffic }) => {
  app.get('/v1/aggregations', { schema: LIST }, (request, reply) =>
    traffic.serve(request, reply, async (exchange) => {
      await exchange.admit();
      const aggregations = data.exists ? await (await data.open()).list() : [];
      await exchange.sendJson(JSON.stringify({ aggregations }));
    }),
  );

  app.put<Named>('/v1/aggregations/:name', { schema: CREATE }, (request, reply) =>
    traffic.serve(request, reply, async (exchange) => {
      const { name } = request.params;
      const definition = await readDefinition(await exchange.admit());
      const store = await data.open();
      if (await store.create(name, definition)) reply.code(201);
      await exchange.sendJson(JSON.stringify(await store.describe(name)));
    }),
  );

  app.get<Named>('/v1/aggregations/:name', { schema: DESCRIBE }, (request, reply) =>
    traffic.serve(request, reply, async (exchange) => {
      const { name } = request.params;
      await exchange.admit();
      await exchange.sendJson(JSON.stringify(await (await data.holding(name)).describe(name)));
    }),
  );

  app.delete<Named>('/v1/aggregations/:name', { schema: DELETE }, async (request, reply) => {
    const { name } = request.params;
    traffic.assertAdmitting();
    await (await data.holding(name)).delete(name);
    return reply.code(204).send();
  });
};

async function readDefinition(body: Body): Promise<Definition> {
  const chunks: Uint8Array[] = [];
  let bytes = 0;
  for await (const chunk of body instanceof Uint8Array ? [body] : body) {
    chunks.push(Buffer.from(chunk));
    bytes += chunk.length;
    if (bytes > SMALL_BODY_BYTES) {
      throw new SwissaggError(
        'limit_exceeded',
        `A definition may have ${SMALL_BODY_BYTES} bytes. Declare only the columns that the query reads.`,
      );
    }
  }
  const { sql, schema, ...others } = parseJson(Buffer.concat(chunks)) ?? {};
  if (typeof sql !== 'string' || Object.keys(others).length > 0) throw notADefinition();
  return { sql, schema: schema ?? undefined };
}

function parseJson(bytes: Uint8Array): Partial<Definition> | null {
  try {
    return JSON.parse(new TextDecoder('utf-8', { fatal: true }).decode(bytes));
  } catch {
    throw notADefinition();
  }
}

function notADefinition(): SwissaggError {
  return new SwissaggError(
    'invalid_request',
    'The body must be JSON such as {"sql": "SELECT …"}, with nothing else but an optional "schema".',
  );
}
