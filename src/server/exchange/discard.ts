/** Less than this is not worth a call. */
const LEAST_BYTES = 16 * 1024;

const { port1: nowhere } = new MessageChannel();
nowhere.close();

/**
 * Frees a chunk that has its memory to itself, by sending it to a closed port. Left to the collector, every 64 MiB of
 * chunks cost a full collection, and those took a third of a large request's time.
 */
export function discard({ buffer, length }: Uint8Array): void {
  if (length >= LEAST_BYTES && length === buffer.byteLength)
    nowhere.postMessage(undefined, [buffer as ArrayBuffer]);
}
