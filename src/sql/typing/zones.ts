import { SwissaggError } from '../../core/errors.ts';
import { SECONDS_PER_DAY } from './clock.ts';

/** Seconds east of UTC, at an instant given in seconds. */
export type ZoneRules = (seconds: number) => number;

/** The ends of JavaScript's dates. */
const LAST_SECOND = 8.64e12;

/** The seconds in `+05:30`, `-0800` or `+01`, and zero for UTC's names. */
export function fixedOffset(zone: string): number | undefined {
  if (/^(?:z|(?:etc\/)?(?:utc|gmt))$/i.test(zone)) return 0;
  const [, sign, hours, minutes = 0, seconds = 0] =
    /^(?:UTC|GMT)?([+-])(\d\d?)(?::?(\d\d)(?::(\d\d))?)?$/.exec(zone) ?? [];
  if (sign === undefined) return undefined;
  return Number(`${sign}1`) * (Number(hours) * 3600 + Number(minutes) * 60 + Number(seconds));
}

const formats = new Map<string, Intl.DateTimeFormat>();

export function zoneRules(zone: string): ZoneRules {
  const fixed = fixedOffset(zone);
  if (fixed !== undefined) return () => fixed;
  const key = zone.toLowerCase();
  const format = formats.get(key) ?? offsetFormat(zone);
  formats.set(key, format);
  return (seconds) => {
    const text = format.format(Math.min(Math.max(seconds, -LAST_SECOND), LAST_SECOND) * 1000);
    return fixedOffset(text.slice(text.indexOf('GMT')))!;
  };
}

function offsetFormat(timeZone: string): Intl.DateTimeFormat {
  try {
    return new Intl.DateTimeFormat('en-US', { timeZone, timeZoneName: 'longOffset', second: 'numeric' });
  } catch (cause) {
    const detail = `The time zone '${timeZone}' is unknown. Use a name such as Europe/Paris, or an offset.`;
    throw new SwissaggError('invalid_query', detail, { cause });
  }
}

/** The offset of a wall-clock time. A repeated one is the later; a skipped one keeps the earlier offset. */
export function offsetOfWallClock(rules: ZoneRules, seconds: number): number {
  const after = rules(seconds + SECONDS_PER_DAY);
  return rules(seconds - after) === after ? after : rules(seconds - SECONDS_PER_DAY);
}
