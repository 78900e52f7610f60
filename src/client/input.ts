import type { Table } from 'apache-arrow';
import { SwissaggError } from '../core/errors.ts';

/**
 * Arrow IPC, stream or file. A stream of chunks can be sent only once, so its request is never retried;
 * give a function that opens it anew to allow that.
 */
export type ClientInput =
  | Uint8Array
  | ArrayBuffer
  | Blob
  | Table
  | readonly Uint8Array[]
  | AsyncIterable<Uint8Array>
  | (() => Chunks);

type Chunks = Iterable<Uint8Array> | AsyncIterable<Uint8Array>;

export interface RequestBody {
  readonly repeatable: boolean;
  /** `onError` hears of a failure of the input itself, which `fetch` would report as the network's. */
  open(onError: (error: unknown) => void): BodyInit;
}

export async function toBody(input: ClientInput): Promise<RequestBody> {
  if (typeof input === 'function') return streamed(input, true);
  if (Array.isArray(input)) return streamed(() => input, true);
  if (ArrayBuffer.isView(input) || input instanceof ArrayBuffer || input instanceof Blob) return whole(input);
  if (typeof input === 'object' && input !== null) {
    if (Symbol.asyncIterator in input) return streamed(() => input, false);
    if ('batches' in input) return whole((await import('apache-arrow')).tableToIPC(input));
  }
  throw notArrow();
}

function whole(body: Uint8Array | ArrayBuffer | Blob): RequestBody {
  return { repeatable: true, open: () => body as BodyInit };
}

function streamed(openChunks: () => Chunks, repeatable: boolean): RequestBody {
  return { repeatable, open: (onError) => toStream(copiesOf(openChunks), onError) };
}

/** Copies, since a producer may reuse its chunk as soon as the next is asked for. */
async function* copiesOf(openChunks: () => Chunks): AsyncGenerator<Uint8Array, void> {
  for await (const chunk of openChunks()) {
    if (!(chunk instanceof Uint8Array)) throw notArrow();
    yield new Uint8Array(chunk);
  }
}

function toStream(
  chunks: AsyncGenerator<Uint8Array, void>,
  onError: (error: unknown) => void,
): ReadableStream<Uint8Array> {
  return new ReadableStream({
    async pull(controller): Promise<void> {
      const { done, value } = await chunks.next().catch((error: unknown) => {
        onError(error);
        throw error;
      });
      if (done) controller.close();
      else controller.enqueue(value);
    },
    async cancel(): Promise<void> {
      await chunks.return();
    },
  });
}

function notArrow(): SwissaggError {
  return new SwissaggError(
    'not_arrow',
    'The input must be Arrow IPC bytes, an array or async iterable of them, a Blob or a Table. For a file, give () => createReadStream(path).',
  );
}
