import type { Part } from '../service.ts';
import { aggregate } from './aggregate.ts';
import { aggregations } from './aggregations.ts';
import { webConsole } from './console.ts';
import { explain } from './explain.ts';
import { ledger } from './ledger.ts';
import { metrics } from './metrics.ts';
import { openapi } from './openapi.ts';
import { probes } from './probes.ts';
import { inputSchema } from './schema.ts';
import { states } from './states.ts';

export const ROUTES: readonly Part[] = [
  aggregate,
  explain,
  states,
  aggregations,
  ledger,
  inputSchema,
  probes,
  metrics,
  openapi,
  webConsole,
];
