import type { Table } from 'apache-arrow';

/**
 * Arrow IPC, stream or file. A stream of chunks can be sent only once, so its request is never retried;
 * give a function that opens it anew to allow that.
 */
export type ClientInput = Uint8Array | ArrayBuffer | Blob | Table | Chunks | (() => Chunks);

type Chunks = AsyncIterable<Uint8Array>;

export interface RequestBody {
  readonly repeatable: boolean;
  /** `onError` hears of a failure of the input itself, which `fetch` would report as the network's. */
  open(onError: (error: unknown) => void): BodyInit;
}

export async function toBody(input: ClientInput): Promise<RequestBody> {
  if (typeof input === 'function') return { repeatable: true, open: (onError) => toStream(input(), onError) };
  if (Symbol.asyncIterator in input)
    return { repeatable: false, open: (onError) => toStream(input, onError) };
  const whole = 'batches' in input ? (await import('apache-arrow')).tableToIPC(input) : input;
  return { repeatable: true, open: () => whole as BodyInit };
}

function toStream(chunks: Chunks, onError: (error: unknown) => void): ReadableStream<Uint8Array> {
  const iterator = chunks[Symbol.asyncIterator]();
  return new ReadableStream({
    async pull(controller): Promise<void> {
      const { done, value } = await iterator.next().catch((error: unknown) => {
        onError(error);
        throw error;
      });
      // A copy, since a producer may reuse its chunk as soon as the next is asked for.
      if (done) controller.close();
      else controller.enqueue(new Uint8Array(value));
    },
    async cancel(): Promise<void> {
      await iterator.return?.();
    },
  });
}
