/** Every way a request can fail. The codes are public API, and docs/operations.md lists them. */
export const ERRORS = {
  syntax_error: { status: 400, title: 'The query cannot be parsed' },
  unknown_column: { status: 400, title: 'The query names a column that the input lacks' },
  unknown_function: { status: 400, title: 'The query calls an unknown function' },
  type_mismatch: { status: 400, title: 'The query does not fit the types of the input' },
  invalid_query: { status: 400, title: 'The query is not a valid aggregation' },
  unsupported_query: { status: 400, title: 'The query uses SQL that is not supported' },
  invalid_option: { status: 400, title: 'An option has a bad value' },

  invalid_arrow: { status: 400, title: 'The input is not valid Arrow' },
  unsupported_arrow: { status: 400, title: 'The input uses a part of Arrow that is not supported' },
  invalid_state: { status: 400, title: 'The input is not a whole, unaltered state of this query' },
  not_arrow: { status: 415, title: 'The input is in another format' },

  invalid_request: { status: 400, title: 'The request is malformed' },
  unauthorized: { status: 401, title: 'The request lacks the right token' },
  forbidden: { status: 403, title: 'The request comes from a foreign origin or host name' },
  method_not_allowed: { status: 405, title: 'The resource does not take this method' },
  not_acceptable: { status: 406, title: 'No format of the result is acceptable' },
  stalled: { status: 408, title: 'The client stopped sending or reading' },
  unsupported_encoding: { status: 415, title: 'The body has a Content-Encoding that is not supported' },

  not_found: { status: 404, title: 'There is no such resource' },
  conflict: { status: 409, title: 'The request contradicts what is stored' },
  limit_exceeded: { status: 413, title: 'The request is past a limit' },
  timed_out: { status: 413, title: 'The query ran past its time limit' },
  out_of_memory: { status: 413, title: 'The query needs more memory than there is' },

  overflow: { status: 422, title: 'A value does not fit its type' },
  invalid_value: { status: 422, title: 'A value cannot be computed' },
  too_many_groups: { status: 422, title: 'There are more groups than max_groups' },

  cancelled: { status: 499, title: 'The caller gave up' },
  internal: { status: 500, title: 'The engine failed' },
  unavailable: { status: 503, title: 'The engine cannot take the request now' },
  storage_failed: { status: 507, title: 'The data directory cannot be used' },
} as const satisfies Record<string, { status: number; title: string }>;

export type ErrorCode = keyof typeof ERRORS;

/** A failure that the caller can act on. Its message names the cause and the remedy. */
export class SwissaggError extends Error {
  override readonly name = 'SwissaggError';
  readonly code: ErrorCode;

  constructor(code: ErrorCode, detail: string, options?: ErrorOptions) {
    super(detail, options);
    this.code = code;
  }

  get status(): number {
    return ERRORS[this.code].status;
  }
}

/** An error as it crosses HTTP: RFC 9457 problem details. */
export interface Problem {
  readonly title: string;
  readonly status: number;
  readonly code: ErrorCode;
  readonly detail: string;
}
