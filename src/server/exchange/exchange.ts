import type { OutgoingHttpHeaders } from 'node:http';
import { setImmediate } from 'node:timers/promises';
import type { FastifyReply, FastifyRequest } from 'fastify';
import { SwissaggError } from '../../core/errors.ts';
import type { Settings } from '../settings.ts';
import { discard } from './discard.ts';
import type { Gate } from './gate.ts';
import { SMALL_BODY_BYTES, Upload } from './upload.ts';

/** Small requests have a gate of their own, so that they never wait behind an upload. */
export type Gates = Readonly<Record<'small' | 'large', Gate<Exchange>>>;

export type Body = Uint8Array | AsyncIterable<Uint8Array>;

/** What `stop` gives to a reader of the body that outlives its request. */
const FINISHED = new SwissaggError('cancelled', 'The request has ended.');

/** One request that uses the engine: its admission, its body, its response and its time limits. */
export class Exchange {
  private readonly request: FastifyRequest;
  private readonly reply: FastifyReply;
  private readonly gates: Gates;
  private readonly settings: Settings;
  private readonly controller = new AbortController();
  private readonly upload: Upload;
  private gate: Gate<Exchange> | undefined;

  private awaiting: 'turn' | 'reader' | undefined;
  private resumeSending: (() => void) | undefined;
  private sent = 0;
  private readonly spent = { queued: 0, idle: 0, working: 0 };
  private movedAtLastTick = 0;

  /** Aborts when the client hangs up or a time limit passes. */
  readonly signal: AbortSignal = this.controller.signal;

  constructor(request: FastifyRequest, reply: FastifyReply, gates: Gates, settings: Settings) {
    this.request = request;
    this.reply = reply;
    this.gates = gates;
    this.settings = settings;
    this.upload = new Upload(request.raw, settings.maxBody);
  }

  /**
   * Waits for the request's turn. Call it once, before any work, also if no body is expected.
   * `storedBytes` is what the work will read besides its body.
   */
  async admit(storedBytes = 0): Promise<Body> {
    const { upload, gates } = this;
    // A body of unknown length streams if it can. Otherwise a look ahead may show that it is small.
    const streams =
      upload.length === undefined ? gates.large.isOpen : upload.length + storedBytes > SMALL_BODY_BYTES;
    this.join(streams ? gates.large : gates.small);
    if (!streams) {
      this.startUpload();
      await upload.readAhead();
      if (!upload.ended) this.join(gates.large);
    }

    this.signal.throwIfAborted();
    const turn = this.gate!.turn(this);
    if (turn) {
      this.awaiting = 'turn';
      await turn;
      this.awaiting = undefined;
      this.signal.throwIfAborted();
    }

    if (streams) this.startUpload();
    return this.gate === gates.small ? upload.whole() : upload;
  }

  /** Sends the response, asking for each chunk only when the client has room for it. It takes the chunks over. */
  async send(contentType: string, body: Iterable<Uint8Array>, length?: number): Promise<void> {
    // Many clients cannot read while they send, and the engine may not have needed the last bytes.
    while (!this.upload.ended) await this.upload.next();
    this.signal.throwIfAborted();

    // One chunk is held back, so that a short response has a length and goes out in one write.
    let held: Uint8Array | undefined;
    for (const chunk of body) {
      if (held) {
        if (!this.reply.raw.headersSent) this.writeHead(contentType, length);
        await this.write(held);
      }
      held = chunk;
    }
    if (!this.reply.raw.headersSent) this.writeHead(contentType, held?.length ?? 0);
    this.sent += held?.length ?? 0;
    this.awaiting = 'reader';
    this.reply.raw.end(held);
  }

  sendJson(json: string): Promise<void> {
    return this.send('application/json; charset=utf-8', [Buffer.from(json)]);
  }

  /** Charges the time since the last tick to whoever holds the request up, and enforces the limits. */
  tick(milliseconds: number): void {
    const { spent, settings } = this;
    const moved = this.upload.received + this.sent;
    if (moved !== this.movedAtLastTick) spent.idle = 0;
    else if (this.awaiting === 'reader' || this.upload.isAwaited) spent.idle += milliseconds;
    this.movedAtLastTick = moved;
    if (this.awaiting === 'turn') spent.queued += milliseconds;
    else if (!this.awaiting && !this.upload.isAwaited) spent.working += milliseconds;

    if (spent.queued > settings.queueTimeout) {
      this.abort(
        new SwissaggError('unavailable', 'The service is busy and no turn came in time. Try again shortly.'),
      );
    } else if (spent.idle > settings.idleTimeout) {
      this.abort(
        new SwissaggError(
          'stalled',
          `No bytes moved for ${settings.idleTimeout / 1000} s. Keep sending, or raise the service's --idle-timeout.`,
        ),
      );
    } else if (spent.working > settings.queryTimeout) {
      this.abort(
        new SwissaggError(
          'timed_out',
          `The query worked for over ${settings.queryTimeout / 1000} s. Simplify it, or raise the service's --query-timeout.`,
        ),
      );
    }
  }

  abort(reason: SwissaggError): void {
    if (this.signal.aborted) return;
    this.controller.abort(reason);
    this.upload.stop(reason);
    this.gate?.stopWaiting(this);
    this.resumeSending?.();
    if (this.reply.raw.headersSent) this.breakOff(reason);
  }

  /** Ends a response that has begun with a reset, which no client can take for its end. */
  breakOff(reason: unknown): void {
    this.request.record.error = reason;
    const { socket } = this.request.raw;
    if (!socket.destroyed) socket.resetAndDestroy();
  }

  /** Gives up the request's turn, once its work has settled. */
  finish(): void {
    this.upload.stop(FINISHED);
    this.gate?.leave(this);
  }

  private join(gate: Gate<Exchange>): void {
    this.gate?.leave(this);
    this.gate = gate;
    gate.join(this);
  }

  private startUpload(): void {
    const { headers, httpVersion } = this.request.raw;
    if (headers.expect !== undefined && httpVersion === '1.1') this.reply.raw.writeContinue();
    this.request.record.upload = this.upload;
    this.upload.start();
  }

  private writeHead(contentType: string, length?: number): void {
    const { reply } = this;
    reply.header('content-type', contentType);
    if (length !== undefined) reply.header('content-length', length);
    reply.hijack().raw.writeHead(reply.statusCode, reply.getHeaders() as OutgoingHttpHeaders);
  }

  private async write(chunk: Uint8Array): Promise<void> {
    this.awaiting = 'reader';
    await new Promise<void>((resolve) => {
      this.resumeSending = resolve;
      this.reply.raw.write(chunk, () => resolve());
    });
    this.sent += chunk.length;
    // An abort ends the wait while the socket may still be reading the chunk.
    if (!this.signal.aborted) discard(chunk);
    this.awaiting = undefined;
    // A quick reader never makes the socket wait, and other requests need their turn.
    await setImmediate();
    this.signal.throwIfAborted();
  }
}
