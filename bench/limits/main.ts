import { readOptions } from '../options.ts';
import { publish } from '../report/publish.ts';
import { MACHINE } from '../report/results.ts';
import { tableHead, tableRow } from '../report/tables.ts';
import { MIB, Server } from '../served/server.ts';
import { casesFor } from './cases.ts';
import { timeDuckDB } from './duckdb.ts';

const MEMORY = '256MiB';

const options = readOptions(
  `npm run bench:limits -- [options]: queries that do not fit in ${MEMORY}, over HTTP, each once on a new server.
They have up to ten times --rows.

  --publish        also writes the table into docs/performance.md`,
  { publish: { type: 'boolean' } },
);

const lines: string[] = [];
function print(line: string): void {
  lines.push(line);
  console.log(line);
}

print(tableHead(['Query', 'Rows', 'swissagg (s)', 'DuckDB (s)', 'Peak RSS (MiB)', 'Spilled (MiB)', 'Note']));
for (const { name, rows, peer, run } of casesFor(options.rows).filter(({ name }) =>
  options.match.test(name),
)) {
  const server = await Server.start(options.threads, MEMORY);
  const { seconds, note = '' } = await run(server);
  const sizes = [(await server.order('measure')).peakBytes, await server.metric('spilled_bytes_total')];
  await server.stop();
  const theirs =
    peer && ((await timeDuckDB(...peer, options.threads, MEMORY))?.toFixed(1) ?? 'out of memory');
  print(
    tableRow([
      name,
      rows.toLocaleString('en-US'),
      seconds.toFixed(1),
      theirs ?? '',
      ...sizes.map((bytes) => (bytes / MIB).toFixed(0)),
      note,
    ]),
  );
}
print(`\nA budget of ${MEMORY}, ${options.threads} threads, ${MACHINE}.`);
if (options.publish) publish('limits', lines.join('\n'));
