// Writes sample.arrow: a week of made-up flights. Run it with `node scripts/make-sample.mjs`.
import { writeFileSync } from 'node:fs';
import { Int16, Table, TimestampMillisecond, tableToIPC, Utf8, vectorFromArray } from 'apache-arrow';

const FLIGHTS = 2000;
const START = Date.UTC(2025, 0, 6);
const MINUTES_PER_WEEK = 7 * 24 * 60;

/** Each airport's place on a flat map, in miles, and its usual delay, in minutes. */
const AIRPORTS = [
  { code: 'ATL', x: 2090, y: 550, delay: 12 },
  { code: 'ORD', x: 1910, y: 1110, delay: 22 },
  { code: 'DFW', x: 1400, y: 480, delay: 15 },
  { code: 'DEN', x: 980, y: 960, delay: 13 },
  { code: 'LAX', x: 240, y: 550, delay: 9 },
  { code: 'JFK', x: 2660, y: 1010, delay: 19 },
  { code: 'SFO', x: 20, y: 800, delay: 17 },
  { code: 'SEA', x: 30, y: 1480, delay: 6 },
];

// Lehmer's generator, so that every run writes the same bytes.
let seed = 1;
function random() {
  seed = (seed * 48_271) % 2_147_483_647;
  return seed / 2_147_483_647;
}

/** Earlier airports are busier. */
const pick = (airports) => airports[Math.floor(random() ** 1.4 * airports.length)];

const flights = Array.from({ length: FLIGHTS }, () => {
  const origin = pick(AIRPORTS);
  const destination = pick(AIRPORTS.filter((airport) => airport !== origin));
  const isCancelled = random() < 0.02;
  return {
    departure: START + 60_000 * Math.floor(random() * MINUTES_PER_WEEK),
    origin: origin.code,
    destination: destination.code,
    distance: Math.round(Math.hypot(origin.x - destination.x, origin.y - destination.y)),
    delay: isCancelled ? null : Math.round(-Math.log(random()) * (origin.delay + 10) - 10),
  };
}).sort((a, b) => a.departure - b.departure);

const TYPES = {
  departure: new TimestampMillisecond('UTC'),
  origin: new Utf8(),
  destination: new Utf8(),
  distance: new Int16(),
  delay: new Int16(),
};
const columns = Object.entries(TYPES).map(([name, type]) => [
  name,
  vectorFromArray(
    flights.map((flight) => flight[name]),
    type,
  ),
]);
writeFileSync(
  new URL('../sample.arrow', import.meta.url),
  tableToIPC(new Table(Object.fromEntries(columns)), 'file'),
);
