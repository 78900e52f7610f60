import type { FastifyRequest } from 'fastify';
import { checkKey } from '../../core/aggregations.ts';
import type { OutputOptions } from '../../core/output.ts';
import {
  BUCKET_PARAMETERS,
  type MergeParameters,
  OPTION_PARAMETERS,
  OUTPUT_PARAMETERS,
  optionsFrom,
  type QueryParameters,
} from '../../core/parameters.ts';
import type { Ledger } from '../../engine/live/ledger.ts';
import { targetOf } from '../../engine/target.ts';
import { noteStatistics, resultSender, stateSender } from '../results.ts';
import {
  ARROW_BODY,
  jsonResponse,
  NAME_PARAMETER,
  only,
  PROBLEM_RESPONSE,
  RESULT_RESPONSE,
  STATE_RESPONSE,
  STATES_BODY,
} from '../schemas.ts';
import type { Part } from '../service.ts';

const ADDING = {
  params: NAME_PARAMETER,
  querystring: only(OPTION_PARAMETERS),
  headers: {
    type: 'object',
    properties: {
      'idempotency-key': {
        type: 'string',
        description: 'Requests with one key count once, for at least a day',
      },
    },
  },
  response: {
    200: jsonResponse('It is on the disk', {
      rows: { type: 'integer', description: 'Rows of input in this request' },
      repeated: { type: 'boolean', description: 'Its key had been seen, so nothing has changed' },
    }),
    default: PROBLEM_RESPONSE,
  },
};

const READING = {
  params: NAME_PARAMETER,
  querystring: only(OPTION_PARAMETERS, OUTPUT_PARAMETERS),
  response: { 200: RESULT_RESPONSE, default: PROBLEM_RESPONSE },
};

const APPEND = { ...ADDING, operationId: 'append', summary: 'Append Arrow batches', body: ARROW_BODY };
const MERGE = {
  ...ADDING,
  operationId: 'mergeState',
  summary: 'Merge states in, like an append',
  body: STATES_BODY,
};
const RESULT = { ...READING, operationId: 'result', summary: 'Get the rows so far' };
const LOOKUP = {
  ...READING,
  operationId: 'lookup',
  summary: 'Look keys up',
  querystring: only({ prefetch: OPTION_PARAMETERS.prefetch }, OUTPUT_PARAMETERS),
  body: ARROW_BODY,
};
const STATE = {
  ...READING,
  operationId: 'exportState',
  summary: 'Export the state so far',
  querystring: only(OPTION_PARAMETERS, BUCKET_PARAMETERS),
  response: { 200: STATE_RESPONSE, default: PROBLEM_RESPONSE },
};

type Route = { Params: { name: string }; Querystring: QueryParameters & MergeParameters & OutputOptions };

/** What goes into a named aggregation, and what comes out of it. */
export const ledger: Part = (app, { data, traffic }) => {
  const ledgerOf = async ({ params: { name } }: FastifyRequest<Route>): Promise<Ledger> =>
    (await data.holding(name)).ledger(name);

  for (const [path, schema, method] of [
    ['batches', APPEND, 'append'],
    ['state', MERGE, 'merge'],
  ] as const) {
    app.post<Route>(`/v1/aggregations/:name/${path}`, { schema }, (request, reply) =>
      traffic.serve(request, reply, async (exchange) => {
        const options = { ...optionsFrom(request.query, exchange.signal), key: keyOf(request) };
        const ledger = await ledgerOf(request);
        const { repeated, statistics } = await ledger[method](await exchange.admit(), options);
        noteStatistics(reply, statistics);
        await exchange.sendJson(JSON.stringify({ rows: statistics.rows, repeated }));
      }),
    );
  }

  app.get<Route>('/v1/aggregations/:name/result', { schema: RESULT }, (request, reply) =>
    traffic.serve(request, reply, async (exchange) => {
      const options = optionsFrom(request.query, exchange.signal);
      const [send, ledger] = await Promise.all([resultSender(request, reply), ledgerOf(request)]);
      await exchange.admit(ledger.bytes);
      await send(exchange, await ledger.read({ emit: 'rows' }, options));
    }),
  );

  app.get<Route>('/v1/aggregations/:name/state', { schema: STATE }, (request, reply) =>
    traffic.serve(request, reply, async (exchange) => {
      const options = optionsFrom(request.query, exchange.signal);
      const target = targetOf('state', request.query.buckets);
      const ledger = await ledgerOf(request);
      await exchange.admit(ledger.bytes);
      await stateSender(reply)(exchange, await ledger.read(target, options));
    }),
  );

  app.post<Route>('/v1/aggregations/:name/lookup', { schema: LOOKUP }, (request, reply) =>
    traffic.serve(request, reply, async (exchange) => {
      const options = optionsFrom(request.query, exchange.signal);
      const [send, ledger] = await Promise.all([resultSender(request, reply), ledgerOf(request)]);
      await send(exchange, await ledger.lookup(await exchange.admit(), options));
    }),
  );
};

function keyOf({ headers }: FastifyRequest): string | undefined {
  const key = headers['idempotency-key'] as string | undefined;
  return key === undefined ? undefined : checkKey(key);
}
