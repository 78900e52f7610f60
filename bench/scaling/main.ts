import { runSections } from '../report/sections.ts';
import { encodings } from './encodings.ts';
import { firstRun } from './first-run.ts';
import { memory, moreRows } from './growth.ts';
import { moreThreads } from './threads.ts';

await runSections(
  'npm run bench:scaling -- [options]: how time and memory follow threads, rows and encodings.',
  [firstRun, moreThreads, moreRows, memory, encodings],
);
