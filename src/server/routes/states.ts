import type { OutputOptions } from '../../core/output.ts';
import {
  assertEmittable,
  BUCKET_PARAMETERS,
  MERGE_PARAMETERS,
  type MergeParameters,
  OPTION_PARAMETERS,
  OUTPUT_PARAMETERS,
  optionsFrom,
  QUERY_PARAMETERS,
  type QueryParameters,
  queryFrom,
} from '../../core/parameters.ts';
import { resultSender, stateSender } from '../results.ts';
import {
  ARROW_BODY,
  only,
  PROBLEM_RESPONSE,
  RESULT_RESPONSE,
  STATE_RESPONSE,
  STATES_BODY,
} from '../schemas.ts';
import type { Part } from '../service.ts';

const PARTIAL = {
  operationId: 'partial',
  summary: 'Aggregate Arrow batches into a state',
  querystring: only(QUERY_PARAMETERS, OPTION_PARAMETERS, BUCKET_PARAMETERS),
  body: ARROW_BODY,
  response: { 200: STATE_RESPONSE, default: PROBLEM_RESPONSE },
};

const MERGE = {
  operationId: 'merge',
  summary: 'Merge states into rows, or into a state',
  querystring: only(MERGE_PARAMETERS, OPTION_PARAMETERS, OUTPUT_PARAMETERS),
  body: STATES_BODY,
  response: { 200: RESULT_RESPONSE, default: PROBLEM_RESPONSE },
};

type Route = { Querystring: QueryParameters & MergeParameters & OutputOptions };

export const states: Part = (app, { engine, traffic }) => {
  app.post<Route>('/v1/partial', { schema: PARTIAL }, (request, reply) =>
    traffic.serve(request, reply, async (exchange) => {
      const query = queryFrom(request.query);
      const options = { ...optionsFrom(request.query, exchange.signal), buckets: request.query.buckets };
      await stateSender(reply)(exchange, await engine.runPartial(await exchange.admit(), query, options));
    }),
  );

  app.post<Route>('/v1/merge', { schema: MERGE }, (request, reply) =>
    traffic.serve(request, reply, async (exchange) => {
      const { emit, buckets } = request.query;
      assertEmittable(request.query);
      if (emit === 'bucket') request.query = { format: 'arrow', ...request.query };
      const options = { ...optionsFrom(request.query, exchange.signal), emit, buckets };
      const send = emit === 'state' ? stateSender(reply) : await resultSender(request, reply);
      await send(exchange, await engine.runMerge(await exchange.admit(), options));
    }),
  );
};
