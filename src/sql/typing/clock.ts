import { type DataType, TICKS_PER_SECOND, type TimeUnit, type TypeOf } from '../../core/types.ts';

export const DATE: TypeOf<'date'> = { kind: 'date', unit: 'day' };
export const TIMESTAMP: TypeOf<'timestamp'> = { kind: 'timestamp', unit: 'us' };
export const TIMESTAMPTZ: TypeOf<'timestamp'> = { ...TIMESTAMP, zone: 'UTC' };

export const SECONDS_PER_DAY = 86_400;
export const SECOND = TICKS_PER_SECOND.ns;
export const DAY = BigInt(SECONDS_PER_DAY) * SECOND;

export type TemporalType = TypeOf<'date' | 'time' | 'timestamp' | 'duration'>;

export function isTemporal(type: DataType): type is TemporalType {
  return isDated(type) || type.kind === 'time' || type.kind === 'duration';
}

export function isDated(type: DataType): type is TypeOf<'date' | 'timestamp'> {
  return type.kind === 'date' || type.kind === 'timestamp';
}

export function zoneOf(type: DataType): string | undefined {
  return type.kind === 'timestamp' ? type.zone : undefined;
}

/** The nanoseconds in one step of a unit. */
export function tickOf(unit: TimeUnit | 'day'): bigint {
  return unit === 'day' ? DAY : SECOND / TICKS_PER_SECOND[unit];
}

export function finerUnit(a: TimeUnit, b: TimeUnit): TimeUnit {
  return tickOf(a) <= tickOf(b) ? a : b;
}

/** The coarsest unit that counts these nanoseconds exactly. */
export function unitFor(nanoseconds: bigint): TimeUnit {
  return (['s', 'ms', 'us'] as const).find((unit) => nanoseconds % tickOf(unit) === 0n) ?? 'ns';
}
