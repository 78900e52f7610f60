import { setTimeout } from 'node:timers/promises';
import type { FastifyReply, FastifyRequest } from 'fastify';
import { SwissaggError } from '../../core/errors.ts';
import type { Settings } from '../settings.ts';
import { Exchange, type Gates } from './exchange.ts';
import { Gate } from './gate.ts';

/** One timer serves every request's time limits, which are this precise. */
const TICK_MILLISECONDS = 50;

/** What a large query holds however much it spills. More of them at once would only run out of memory. */
const BYTES_PER_LARGE_REQUEST = 32 * 2 ** 20;

/** All requests that use the engine. */
export class Traffic {
  readonly gates: Gates;
  private readonly settings: Settings;
  /** Those whose responses have not been handed to the system in full. */
  private readonly open = new Set<Exchange>();
  private readonly ticker = setInterval(() => this.tick(), TICK_MILLISECONDS).unref();
  private draining = false;

  constructor(settings: Settings, budgetBytes: number) {
    const { concurrency, queue } = settings;
    this.settings = settings;
    const large = Math.min(concurrency, Math.ceil(budgetBytes / BYTES_PER_LARGE_REQUEST));
    this.gates = { small: new Gate(concurrency, queue), large: new Gate(large, queue) };
  }

  assertAdmitting(): void {
    if (this.draining) throw shuttingDown();
  }

  /** Runs a route's work, which calls `admit` and then `send`. */
  async serve(
    request: FastifyRequest,
    reply: FastifyReply,
    work: (exchange: Exchange) => Promise<void>,
  ): Promise<void> {
    this.assertAdmitting();
    const exchange = new Exchange(request, reply, this.gates, this.settings);
    this.open.add(exchange);
    reply.raw.on('close', () => {
      this.open.delete(exchange);
      if (!reply.raw.writableFinished) exchange.abort(new SwissaggError('cancelled', 'The client hung up.'));
    });
    try {
      await work(exchange);
    } catch (thrown) {
      // The engine knows only that it was cancelled, not why.
      const error = exchange.signal.aborted ? exchange.signal.reason : thrown;
      this.open.delete(exchange);
      if (!reply.raw.headersSent) throw error;
      exchange.breakOff(error);
    } finally {
      exchange.finish();
    }
  }

  /** Admits no more, and waits for those that are open. Past the time limit, it stops them. */
  async drain(): Promise<void> {
    this.draining = true;
    const deadline = performance.now() + this.settings.shutdownTimeout;
    while (this.open.size > 0 && performance.now() < deadline) await setTimeout(TICK_MILLISECONDS);
    if (this.open.size > 0) {
      for (const exchange of this.open) exchange.abort(shuttingDown());
      // Time for their errors to be written.
      await setTimeout(TICK_MILLISECONDS);
    }
    clearInterval(this.ticker);
  }

  private tick(): void {
    for (const exchange of this.open) {
      exchange.tick(TICK_MILLISECONDS);
      // A pipelined response that never had the socket never closes.
      if (exchange.signal.aborted) this.open.delete(exchange);
    }
  }
}

function shuttingDown(): SwissaggError {
  return new SwissaggError('unavailable', 'The service is shutting down. Try again shortly.');
}
