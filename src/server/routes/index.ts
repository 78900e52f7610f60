import type { Part } from '../service.ts';
import { aggregate } from './aggregate.ts';
import { explain } from './explain.ts';
import { metrics } from './metrics.ts';
import { openapi } from './openapi.ts';
import { probes } from './probes.ts';

export const ROUTES: readonly Part[] = [aggregate, explain, probes, metrics, openapi];
