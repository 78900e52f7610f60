import type { FastifyInstance } from 'fastify';
import type { Engine, Statistics } from '../engine/api.ts';
import type { DataDirectory } from './data-directory.ts';
import type { Traffic } from './exchange/traffic.ts';
import type { Metrics } from './metrics.ts';
import type { Settings } from './settings.ts';

/** What routes and plugins work with. */
export interface Service {
  readonly engine: Engine;
  readonly data: DataDirectory;
  readonly settings: Settings;
  readonly traffic: Traffic;
  readonly metrics: Metrics;
}

/** Adds routes or hooks to the application. */
export type Part = (app: FastifyInstance, service: Service) => void;

/** What the log and the metrics learn of a request. */
export interface RequestRecord {
  upload?: { readonly received: number };
  statistics?: Statistics;
  error?: unknown;
}

declare module 'fastify' {
  interface FastifyRequest {
    record: RequestRecord;
  }

  interface FastifyContextConfig {
    /** The route needs no token. */
    public?: boolean;
  }
}
