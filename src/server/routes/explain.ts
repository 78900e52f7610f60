import {
  OPTION_PARAMETERS,
  optionsFrom,
  QUERY_PARAMETERS,
  type QueryParameters,
  queryFrom,
} from '../../core/parameters.ts';
import { typeName } from '../../core/types.ts';
import { noteStatistics } from '../results.ts';
import { ARROW_BODY, jsonResponse, only, PROBLEM_RESPONSE } from '../schemas.ts';
import type { Part } from '../service.ts';

const NAMES = { type: 'array', items: { type: 'string' } };

const schema = {
  operationId: 'explain',
  summary: 'Run a query and tell how it ran, without its rows',
  querystring: only(QUERY_PARAMETERS, OPTION_PARAMETERS),
  body: ARROW_BODY,
  response: {
    200: jsonResponse('The plan and its statistics', {
      columns: {
        type: 'array',
        items: jsonResponse('A column of the result', { name: { type: 'string' }, type: { type: 'string' } }),
      },
      rows: { type: 'integer', description: 'Rows of input' },
      groups: { type: 'integer' },
      keyModes: NAMES,
      strategies: NAMES,
      peakBytes: { type: 'integer' },
      spilledBytes: { type: 'integer' },
      timings: jsonResponse('Milliseconds in each phase'),
      plan: jsonResponse('The typed plan. Its shape may change between versions.'),
    }),
    default: PROBLEM_RESPONSE,
  },
};

export const explain: Part = (app, { engine, traffic }) => {
  app.post<{ Querystring: QueryParameters }>('/v1/explain', { schema }, (request, reply) =>
    traffic.serve(request, reply, async (exchange) => {
      const query = queryFrom(request.query);
      const options = optionsFrom(request.query, exchange.signal);
      const result = await engine.run(await exchange.admit(), query, options);
      const { fields, statistics, plan } = result;
      result.release();
      noteStatistics(reply, statistics);
      const columns = fields.map(({ name, type }) => ({ name, type: typeName(type) }));
      await exchange.sendJson(JSON.stringify({ columns, ...statistics, plan }, spellLiteral));
    }),
  );
};

/** Literals that JSON has no place for. */
function spellLiteral(_key: string, value: unknown): unknown {
  if (typeof value === 'bigint' || (typeof value === 'number' && !Number.isFinite(value)))
    return String(value);
  return value instanceof Uint8Array ? Buffer.from(value).toString('base64') : value;
}
