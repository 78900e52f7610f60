import { ERRORS } from '../core/errors.ts';
import { MEDIA_TYPES } from '../core/output.ts';
import type { Parameters } from '../core/parameters.ts';
import { PROBLEM_TYPE } from './plugins/problems.ts';

// The parts of route schemas, which check query strings and make up /openapi.json.

const BYTES = { type: 'string', format: 'binary' };
const ROWS = { type: 'array', items: { type: 'object', additionalProperties: true } };

export const ARROW_BODY = {
  description: 'Arrow IPC, stream or file, whatever the Content-Type. It may have Content-Encoding: gzip.',
  content: { [MEDIA_TYPES.arrow]: { schema: BYTES }, [MEDIA_TYPES['arrow-file']]: { schema: BYTES } },
};

export const RESULT_RESPONSE = {
  description: 'The rows, in the format that `format` names, or else `Accept`',
  content: Object.fromEntries(
    Object.values(MEDIA_TYPES).map((type) => [type, { schema: type === MEDIA_TYPES.json ? ROWS : BYTES }]),
  ),
};

export const NAME_PARAMETER = { type: 'object', properties: { name: { type: 'string' } } };

export const STATES_BODY = {
  description: 'One or more states, back to back, whatever the Content-Type',
  content: { [MEDIA_TYPES.arrow]: { schema: BYTES } },
};

export const STATE_RESPONSE = {
  description: 'A state, or with `buckets` several back to back',
  content: STATES_BODY.content,
};

export const PROBLEM_RESPONSE = {
  description: 'RFC 9457 problem details',
  content: {
    [PROBLEM_TYPE]: {
      schema: {
        type: 'object',
        required: ['status', 'title', 'code', 'detail'],
        properties: {
          status: { type: 'integer' },
          title: { type: 'string' },
          code: { type: 'string', enum: Object.keys(ERRORS) },
          detail: { type: 'string', description: 'The cause and the remedy' },
        },
      },
    },
  },
};

/** A query string with these parameters and no others. */
export function only(...groups: Parameters[]): object {
  return { type: 'object', properties: Object.assign({}, ...groups), additionalProperties: false };
}

export function jsonResponse(description: string, properties: object = {}): object {
  return { description, type: 'object', properties, additionalProperties: true };
}
