import { type CommonOptions, readOptions } from '../options.ts';
import { publish } from './publish.ts';
import { MACHINE } from './results.ts';
import { tableHead, tableRow } from './tables.ts';

/** One table of measurements. */
export interface Section {
  readonly name: string;
  readonly titles: readonly string[];
  rows(options: CommonOptions): AsyncIterable<readonly string[]>;
}

/** The whole of a program that measures some tables, prints them, and can put them on the performance page. */
export async function runSections(usage: string, sections: readonly Section[]): Promise<void> {
  const options = readOptions(
    `${usage}\nIts tables: ${sections.map(({ name }) => name).join(', ')}.\n\n  --publish        also writes them into docs/performance.md`,
    { publish: { type: 'boolean' } },
  );
  for (const { name, titles, rows } of sections.filter(({ name }) => options.match.test(name))) {
    const lines: string[] = [];
    const print = (line: string): void => {
      lines.push(line);
      console.log(line);
    };
    print(tableHead(titles));
    for await (const row of rows(options)) print(tableRow(row));
    print(`\n${options.threads} threads, ${MACHINE}.\n`);
    if (options.publish) publish(name, lines.join('\n'));
  }
}
