import { ERRORS, type Problem, SwissaggError } from '../core/errors.ts';
import { badValue, parseCount } from '../core/query.ts';
import { type ClientInput, toBody } from './input.ts';

export interface ClientOptions {
  /** The service, such as `http://localhost:8080`. It may end in a path prefix. */
  readonly url: string | URL;
  readonly token?: string;
  /** Further attempts when the service is busy or cannot be reached. By default, 3. */
  readonly retries?: number;
}

/** A request. Unless its input is a stream it may be sent again, so it must be safe to repeat. */
export interface Call {
  readonly method: 'GET' | 'POST' | 'PUT' | 'DELETE';
  readonly path: string;
  /** An array repeats its parameter. */
  readonly parameters?: object;
  readonly headers?: Readonly<Record<string, string>>;
  readonly input?: ClientInput;
  readonly signal?: AbortSignal;
  readonly retries?: number;
}

const FIRST_BACKOFF_MILLISECONDS = 100;
const LONGEST_BACKOFF_MILLISECONDS = 30_000;
const GATEWAY_STATUSES = [502, 503, 504];

/** Sends calls, retries them, and turns every failure into a `SwissaggError`. */
export class Transport {
  private readonly base: URL;
  private readonly headers = new Headers();
  private readonly retries: number;

  constructor({ url, token, retries = 3 }: ClientOptions) {
    if (!/^https?:\/\//i.test(String(url)) || !URL.canParse(url))
      throw badValue('url', url, 'a URL such as http://localhost:8080');
    this.base = new URL(url);
    this.base.pathname = this.base.pathname.replace(/\/?$/, '/');
    if (this.base.username || this.base.password) {
      throw new SwissaggError(
        'invalid_option',
        'url must hold no user name or password. Give a token instead.',
      );
    }
    if (token !== undefined) this.headers.set('authorization', `Bearer ${token}`);
    this.retries = parseCount('retries', retries, 0);
  }

  /** The response as `read` takes it. A response that breaks off while `read` runs is retried too. */
  async send<Value>(call: Call, read: (response: Response) => Promise<Value> | Value): Promise<Value> {
    const body = call.input === undefined ? undefined : await toBody(call.input);
    const retries = body?.repeatable === false ? 0 : (call.retries ?? this.retries);
    for (let attempt = 0; ; attempt++) {
      let inputError: unknown;
      let retryAfter = 0;
      try {
        const response = await this.fetch(
          call,
          body?.open((error) => {
            inputError = error;
          }),
        );
        if (response.ok) return await read(response);
        retryAfter = 1000 * Number(response.headers.get('retry-after')) || 0;
        throw await toError(response);
      } catch (thrown) {
        const error = this.explain(thrown, call);
        if (inputError) throw inputError;
        if (error.code !== 'unavailable' || attempt >= retries) throw error;
      }
      // At random, so that clients refused together do not return together.
      const backoff = retryAfter + FIRST_BACKOFF_MILLISECONDS * 2 ** attempt * (0.5 + Math.random());
      await pause(Math.min(backoff, LONGEST_BACKOFF_MILLISECONDS), call.signal);
    }
  }

  json<Value>(call: Call): Promise<Value> {
    return this.send(call, (response) => response.json());
  }

  bytes(call: Call): Promise<Uint8Array> {
    return this.send(call, async (response) => new Uint8Array(await response.arrayBuffer()));
  }

  /** The response's chunks. Once the first has been given, a failure is final. */
  async *stream(call: Call): AsyncGenerator<Uint8Array, void> {
    const body = await this.send(call, (response) => response.body!);
    try {
      yield* body;
    } catch (thrown) {
      throw this.explain(thrown, call);
    }
  }

  private fetch(
    { method, path, parameters = {}, headers, signal }: Call,
    body: BodyInit | undefined,
  ): Promise<Response> {
    const url = new URL(path, this.base);
    const pairs = Object.entries(parameters).flatMap(([name, values]) =>
      [values ?? []].flat().map((value) => [name, String(value)]),
    );
    url.search = String(new URLSearchParams(pairs));
    // To be able to follow a redirect, fetch would keep a copy of the whole upload.
    const request = {
      method,
      headers: { ...Object.fromEntries(this.headers), ...headers },
      body,
      signal,
      duplex: 'half',
      redirect: 'error',
      window: null,
    } as const;
    return fetch(url, request);
  }

  private explain(thrown: unknown, { signal }: Call): SwissaggError {
    if (signal?.aborted)
      return new SwissaggError('cancelled', 'The request was cancelled.', { cause: signal.reason });
    if (thrown instanceof SwissaggError) return thrown;
    const { message, cause } = thrown as Error & { cause?: Error };
    return new SwissaggError(
      'unavailable',
      `The connection to ${this.base.origin} failed (${cause?.message || message}). Check that the service is running.`,
      { cause: thrown },
    );
  }
}

async function toError(response: Response): Promise<SwissaggError> {
  const text = await response.text();
  if (response.headers.get('content-type')?.startsWith('application/problem+json')) {
    const { code, detail } = JSON.parse(text) as Problem;
    if (Object.hasOwn(ERRORS, code)) return new SwissaggError(code, detail);
  }
  const code = GATEWAY_STATUSES.includes(response.status) ? 'unavailable' : 'internal';
  return new SwissaggError(code, `The server answered ${response.status}: ${text.slice(0, 200)}`);
}

/** Ends early on `signal`, which the next attempt then reports. */
function pause(milliseconds: number, signal: AbortSignal | undefined): Promise<void> {
  return new Promise((resolve) => {
    const end = (): void => {
      clearTimeout(timer);
      signal?.removeEventListener('abort', end);
      resolve();
    };
    const timer = setTimeout(end, milliseconds);
    signal?.addEventListener('abort', end);
  });
}
