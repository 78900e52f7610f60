import { readFileSync } from 'node:fs';
import { join } from 'node:path';
import { tableFromIPC } from 'apache-arrow';
import { CHECKOUT } from './processes.ts';

export const SAMPLE = readFileSync(join(CHECKOUT, 'sample.arrow'));
export const FLIGHTS = tableFromIPC(SAMPLE).toArray();
export const AIRPORTS: string[] = [...new Set(FLIGHTS.map(({ origin }) => origin))].sort();

/** Flights from each airport, as sorted lines of CSV, counted without the engine. */
export const COUNTS = AIRPORTS.map(
  (airport) => `${airport},${FLIGHTS.filter(({ origin }) => origin === airport).length}`,
);

export const COUNTS_PATH = '/v1/aggregate?by=origin&agg=count(*)&format=csv';

export const sortedRows = (csv: string) => csv.trim().split('\n').slice(1).sort();
