import { existsSync } from 'node:fs';
import { resolve } from 'node:path';
import type { FastifyBaseLogger } from 'fastify';
import { notFound } from '../core/aggregations.ts';
import type { SwissaggError } from '../core/errors.ts';
import type { Engine } from '../engine/api.ts';
import type { Store } from '../store/store.ts';

const DEFAULT_PATH = 'swissagg-data';

/** Opens the store when it is first needed, so that a service which stores nothing writes nothing. */
export class DataDirectory {
  private readonly path: string;
  private readonly engine: Engine;
  private readonly logger: FastifyBaseLogger;
  private store: Promise<Store> | undefined;

  constructor(engine: Engine, logger: FastifyBaseLogger, path = DEFAULT_PATH) {
    this.engine = engine;
    this.logger = logger;
    this.path = resolve(path);
  }

  get exists(): boolean {
    return this.store !== undefined || existsSync(this.path);
  }

  /** Creates the directory if need be. After a failure, the next call tries again. */
  open(): Promise<Store> {
    const onError = (error: unknown): void =>
      this.logger.error(
        { code: (error as SwissaggError).code },
        'Compaction failed, and will be tried again',
      );
    this.store ??= import('../store/store.ts')
      .then(({ Store }) => Store.open(this.engine, this.path, onError))
      .catch((error) => {
        this.store = undefined;
        throw error;
      });
    return this.store;
  }

  /** The store, for an aggregation that should be in it. */
  async holding(name: string): Promise<Store> {
    if (!this.exists) throw notFound(name);
    return this.open();
  }

  async close(): Promise<void> {
    await (await this.store)?.close();
  }
}
