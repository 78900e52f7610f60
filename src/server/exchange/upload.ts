import type { IncomingMessage } from 'node:http';
import type { Readable } from 'node:stream';
import { createGunzip, type Gunzip } from 'node:zlib';
import { SwissaggError } from '../../core/errors.ts';
import { discard } from './discard.ts';

/** A body up to this size is small: it is read whole before it runs. A larger one is read this far ahead. */
export const SMALL_BODY_BYTES = 512 * 1024;

const GUNZIP_CHUNK_BYTES = 256 * 1024;

/**
 * A request's body, as the socket's own chunks. Unlike a stream's iterator, it joins no chunks and
 * leaves the request alive when the reader stops, so that an error can still be answered. A chunk is gone
 * once the next is asked for.
 */
export class Upload implements AsyncIterableIterator<Uint8Array> {
  /** After decoding. Undefined if the headers do not tell. */
  readonly length: number | undefined;
  received = 0;
  ended = false;

  private readonly request: IncomingMessage;
  private readonly limit: number;
  private readonly gunzip: Gunzip | undefined;
  private readonly source: Readable;
  private readonly chunks: Buffer[] = [];
  private lent: Buffer | undefined;
  private buffered = 0;
  private failure: Error | undefined;
  private wake: (() => void) | undefined;

  /** Refuses what the headers give away. Nothing is read until `start`. */
  constructor(request: IncomingMessage, limit: number) {
    const declared = declaredLength(request);
    if (declared !== undefined && declared > limit) throw tooLarge(limit);
    this.request = request;
    this.limit = limit;
    this.gunzip = isGzipped(request) ? createGunzip({ chunkSize: GUNZIP_CHUNK_BYTES }) : undefined;
    this.source = this.gunzip ?? request;
    this.length = this.gunzip ? undefined : declared;
  }

  /** Whether the reader is held up by the client. */
  get isAwaited(): boolean {
    return this.wake !== undefined;
  }

  start(): void {
    this.source.on('data', this.onData).on('end', () => {
      this.ended = !this.failure;
      this.notify();
    });
    if (!this.gunzip) return;
    this.request.pipe(this.gunzip).on('error', ({ message }) => {
      this.stop(new SwissaggError('invalid_request', `The body is not valid gzip (${message}).`));
    });
  }

  /** Reads until the body has ended, or has proved not to be small. */
  async readAhead(): Promise<void> {
    while (!this.ended && this.buffered <= SMALL_BODY_BYTES) await this.arrival();
  }

  /** The whole body, once `readAhead` has reached its end. */
  whole(): Uint8Array {
    const chunks = this.chunks.splice(0);
    if (chunks.length === 1) return chunks[0]!;
    const joined = Buffer.concat(chunks);
    for (const chunk of chunks) this.drop(chunk);
    return joined;
  }

  async next(): Promise<IteratorResult<Uint8Array, undefined>> {
    if (this.lent) this.drop(this.lent);
    this.lent = undefined;
    while (this.chunks.length === 0) {
      if (this.ended && !this.failure) return { done: true, value: undefined };
      await this.arrival();
    }
    const value = this.chunks.shift()!;
    this.lent = value;
    this.buffered -= weigh(value);
    if (this.buffered <= SMALL_BODY_BYTES / 2 && this.source.isPaused()) this.source.resume();
    return { done: false, value };
  }

  [Symbol.asyncIterator](): this {
    return this;
  }

  /** Lets go of the request. The reader, if there still is one, gets `reason`. */
  stop(reason: Error): void {
    this.failure ??= reason;
    this.chunks.length = 0;
    this.source.off('data', this.onData);
    if (this.gunzip) {
      this.request.unpipe(this.gunzip);
      this.gunzip.destroy();
    }
    this.notify();
  }

  private readonly onData = (chunk: Buffer): void => {
    this.received += chunk.length;
    this.buffered += weigh(chunk);
    this.chunks.push(chunk);
    if (this.received > this.limit) this.stop(tooLarge(this.limit));
    else if (this.buffered > SMALL_BODY_BYTES) this.source.pause();
    this.notify();
  };

  /** What gunzip yields stays its own. */
  private drop(chunk: Buffer): void {
    if (!this.gunzip) discard(chunk);
  }

  private arrival(): Promise<void> {
    if (this.failure) throw this.failure;
    return new Promise((resolve) => {
      this.wake = resolve;
    });
  }

  private notify(): void {
    this.wake?.();
    this.wake = undefined;
  }
}

/** A tiny chunk costs far more memory than its bytes. */
function weigh(chunk: Buffer): number {
  return Math.max(chunk.length, 256);
}

/** Undefined for a chunked body. */
export function declaredLength({ headers }: IncomingMessage): number | undefined {
  return headers['transfer-encoding'] === undefined ? Number(headers['content-length'] ?? 0) : undefined;
}

function isGzipped({ headers }: IncomingMessage): boolean {
  const encoding = headers['content-encoding']?.toLowerCase() || 'identity';
  if (encoding === 'gzip' || encoding === 'x-gzip') return true;
  if (encoding === 'identity') return false;
  throw new SwissaggError(
    'unsupported_encoding',
    `Content-Encoding '${encoding}' is not supported. Use gzip, or Arrow's own LZ4 or ZSTD buffers.`,
  );
}

function tooLarge(limit: number): SwissaggError {
  return new SwissaggError(
    'limit_exceeded',
    `The body is larger than ${limit} bytes. Send less, or raise the service's --max-body.`,
  );
}
