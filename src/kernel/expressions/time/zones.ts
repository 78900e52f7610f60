import { LRUCache } from 'lru-cache';
import { SECONDS_PER_DAY } from '../../../sql/typing/clock.ts';
import { fixedOffset, type ZoneRules, zoneRules } from '../../../sql/typing/zones.ts';
import { choose, I32, I64, i64, perModule, routine } from '../../../wasm/index.ts';
import { resource } from '../../runtime/constants.ts';
import { hostFunction } from '../../runtime/host.ts';
import { struct } from '../../runtime/struct.ts';
import { cached } from '../lane-memory.ts';
import { clamp } from '../numbers/integers.ts';

/** Time is cut into spans of six days, in which no zone changes its offset twice. */
const SPAN_BITS = 19;
const SPAN_SECONDS = 2 ** SPAN_BITS;
/** Offsets stay as they are beyond this many seconds from 1970, so that a span's number fits its key. */
const HORIZON = 2 ** 43;
const FIRST_SPAN = -HORIZON / SPAN_SECONDS - 1;

/** The offset is `before` for the first `change` seconds, and `after` from then on. */
const Span = struct('key', 'change', 'before', 'after');
/** 68 years without a collision. */
const CACHED_SPANS = 4096;

function describeSpan(rules: ZoneRules, key: number): number[] {
  const start = (key + FIRST_SPAN) * SPAN_SECONDS;
  const [before, after] = [rules(start), rules(start + SPAN_SECONDS)];
  let change = SPAN_SECONDS;
  for (let step = SPAN_SECONDS / 2; before !== after && step >= 1; step /= 2) {
    if (rules(start + change - step) !== before) change -= step;
  }
  return [key, change, before, after];
}

/** Intl takes microseconds for an answer, so each thread keeps what it has learnt. */
const spansByZone = new LRUCache<string, LRUCache<number, number[]>>({
  max: 16,
  memoMethod: (zone) => {
    const rules = zoneRules(zone);
    return new LRUCache({ max: 32_768, memoMethod: (key) => describeSpan(rules, key) });
  },
});

const fillSpan = hostFunction('zoneSpan', [I32, I32, I32], [], (host, zone, key, entry) => {
  const spans = spansByZone.memo(host.resource(zone, (name: string) => name));
  host.lease.arena.words.set(spans.memo(key), entry >>> 2);
});

/** Seconds east of UTC at an instant. */
export function offsetAt(zone: string, seconds: I64): I64 {
  const fixed = fixedOffset(zone);
  if (fixed !== undefined) return i64(fixed);
  // An unknown zone is refused now, whether or not a row comes.
  zoneRules(zone);
  const key = clamp(seconds, -HORIZON, HORIZON).shr(SPAN_BITS).toI32().sub(FIRST_SPAN);
  const cache = { name: `zone ${zone}`, entries: CACHED_SPANS, entryBytes: Span.bytes };
  const span = Span.at(cached(cache, key, key, (entry) => fillSpan(resource(zone), key, entry)));
  const isBefore = seconds
    .toI32()
    .and(SPAN_SECONDS - 1)
    .ltU(span.change.get());
  return isBefore.select(span.before.get(), span.after.get()).toI64();
}

/** The offset of a wall-clock time. A repeated one is the `preferred`; a skipped one keeps the earlier offset. */
export function offsetOfWallClock(zone: string, seconds: I64, preferred: 'earlier' | 'later'): I64 {
  const earlier = offsetAt(zone, seconds.sub(SECONDS_PER_DAY));
  if (fixedOffset(zone) !== undefined) return earlier;
  const later = offsetAt(zone, seconds.add(SECONDS_PER_DAY));
  const resolve = perModule(`resolve ${preferred} ${zone}`, () =>
    routine('resolveWallClock', [I64, I64, I64], [I64], (clock, first, second) => {
      const isValid = (offset: I64): I32 => offsetAt(zone, clock.sub(offset)).eq(offset);
      const isSecond = preferred === 'later' ? isValid(second) : isValid(second).and(isValid(first).not());
      return isSecond.select(second, first);
    }),
  );
  return choose(
    I64,
    earlier.eq(later),
    () => earlier,
    () => resolve(seconds, earlier, later),
  );
}
