import assert from 'node:assert/strict';
import { Agent } from 'node:http';
import { availableParallelism } from 'node:os';
import { setTimeout as sleep } from 'node:timers/promises';
import { parseArgs } from 'node:util';
import { count } from '../options.ts';
import { MACHINE } from '../report/results.ts';
import { tableHead, tableRow } from '../report/tables.ts';
import { MIB, Server } from '../served/server.ts';
import { nextVisit, WARM_UP } from './visits.ts';

// npm run bench:soak -- [--seconds N] [--rate N]: good and bad requests at N a second, while workers are killed.

const CONNECTIONS = 256;
const MEMORY = '128MiB';
const SECONDS_PER_KILL = 5;
/** Memory is flat if the last quarter of the run needs at most this much more than the second. */
const MOST_GROWTH = 1.1;

const { values } = parseArgs({
  options: { seconds: { type: 'string', default: '600' }, rate: { type: 'string', default: '200' } },
});
const [seconds, rate] = [count('seconds', values.seconds), count('rate', values.rate)];

const server = await Server.start(availableParallelism(), MEMORY);
await Promise.all(WARM_UP.map((visit) => visit(server, new Agent())));
const deadline = performance.now() + 1000 * seconds;
const outcomes = new Map<string, number>();

async function connection(): Promise<void> {
  const agent = new Agent({ keepAlive: true, maxSockets: 1 });
  while (performance.now() < deadline) {
    await sleep((Math.random() * 2000 * CONNECTIONS) / rate);
    const outcome = await nextVisit()(server, agent).catch((error: Error) => `FAULT: ${error.message}`);
    outcomes.set(outcome, (outcomes.get(outcome) ?? 0) + 1);
  }
  agent.destroy();
}

/** Returns the median of the resident memory in each quarter of the run. */
async function watchAndKill(): Promise<number[]> {
  const sizes: number[] = [];
  while (performance.now() < deadline) {
    await sleep(1000);
    const order = (sizes.length + 1) % SECONDS_PER_KILL === 0 ? 'kill' : 'measure';
    sizes.push((await server.order(order)).residentBytes);
  }
  const quarter = Math.floor(sizes.length / 4);
  return [0, 1, 2, 3].map(() => sizes.splice(0, quarter).sort((a, b) => a - b)[quarter >> 1]!);
}

const [quarters] = await Promise.all([watchAndKill(), ...Array.from({ length: CONNECTIONS }, connection)]);
// Time for the last hang-ups to be noticed.
await sleep(2000);
const { peakBytes, killed } = await server.order('measure');
const held = await server.metric('memory_held_bytes');
const open = await server.metric('open_queries');
const spilled = await server.metric('spilled_bytes_total');
const exitCode = await server.stop();

const mebibytes = (bytes: number): string => (bytes / MIB).toFixed(0);
console.log(tableHead(['Outcome', 'Count']));
for (const row of [
  ...[...outcomes].sort(),
  ['workers killed', killed],
  ['spilled (MiB)', mebibytes(spilled)],
  ['median RSS in each quarter (MiB)', quarters.map(mebibytes).join(', ')],
  ['peak RSS (MiB)', mebibytes(peakBytes)],
  ['bytes held at the end', held],
]) {
  console.log(tableRow(row.map(String)));
}
console.log(`\n${seconds} s, ${CONNECTIONS} connections, --memory ${MEMORY}, ${MACHINE}.`);

assert.ok(![...outcomes.keys()].some((outcome) => outcome.startsWith('FAULT')), 'A request went wrong.');
assert.deepEqual({ held, open, exitCode }, { held: 0, open: 0, exitCode: 0 });
assert.ok(quarters[3]! <= MOST_GROWTH * quarters[1]!, 'Memory grew.');
