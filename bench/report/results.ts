import { arch, cpus } from 'node:os';
import { type EngineName, PEERS } from '../engines/contender.ts';
import type { Fingerprint } from '../fingerprint.ts';
import { FAMILIES, type Family } from '../workloads/workload.ts';

export const MACHINE = `${cpus().length} ${arch()} cores, Node ${process.versions.node}`;

/** A run, as it is saved. */
export interface Results {
  readonly machine: string;
  readonly rows: number;
  readonly threads: number;
  readonly versions: Partial<Record<EngineName, string>>;
  /** Set when the peers were timed in an earlier run. */
  readonly peersFrom?: string;
  readonly lines: Line[];
}

export interface Line {
  readonly name: string;
  readonly family: Family;
  /** DuckDB's answer, which the others must match. */
  reference?: Fingerprint;
  readonly cells: Partial<Record<EngineName, Cell>>;
}

export interface Cell {
  readonly milliseconds?: number;
  /** The error, or that the answer differs from DuckDB's. */
  readonly fault?: string;
}

/** The fastest peer's time over ours. A peer counts even if its answer differs, as from rounding; we do not. */
export function speedup({ cells }: Line): number | undefined {
  const peers = PEERS.flatMap((peer) => cells[peer]?.milliseconds ?? []);
  const ours = cells.swissagg;
  if (!ours?.milliseconds || ours.fault || peers.length === 0) return undefined;
  return Math.min(...peers) / ours.milliseconds;
}

export function geometricMean(values: readonly number[]): number {
  return Math.exp(values.reduce((sum, value) => sum + Math.log(value), 0) / values.length);
}

export function byFamily(lines: readonly Line[]): [Family, Line[]][] {
  return FAMILIES.map((family): [Family, Line[]] => [
    family,
    lines.filter((line) => line.family === family),
  ]).filter(([, members]) => members.length > 0);
}
