import type { OutputOptions } from '../../core/output.ts';
import {
  OPTION_PARAMETERS,
  OUTPUT_PARAMETERS,
  optionsFrom,
  QUERY_PARAMETERS,
  type QueryParameters,
  queryFrom,
} from '../../core/parameters.ts';
import { resultSender } from '../results.ts';
import { ARROW_BODY, only, PROBLEM_RESPONSE, RESULT_RESPONSE } from '../schemas.ts';
import type { Part } from '../service.ts';

const schema = {
  operationId: 'aggregate',
  summary: 'Aggregate Arrow batches',
  querystring: only(QUERY_PARAMETERS, OPTION_PARAMETERS, OUTPUT_PARAMETERS),
  body: ARROW_BODY,
  response: { 200: RESULT_RESPONSE, default: PROBLEM_RESPONSE },
};

export const aggregate: Part = (app, { engine, traffic }) => {
  app.post<{ Querystring: QueryParameters & OutputOptions }>('/v1/aggregate', { schema }, (request, reply) =>
    traffic.serve(request, reply, async (exchange) => {
      const query = queryFrom(request.query);
      const options = optionsFrom(request.query, exchange.signal);
      const send = await resultSender(request, reply);
      await send(exchange, await engine.run(await exchange.admit(), query, options));
    }),
  );
};
