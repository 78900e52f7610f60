import type { Command } from '../command.ts';

interface Entry {
  readonly summary: string;
  /** A command loads only what it uses, since start-up is most of a small query's time. */
  load(): Promise<{ readonly command: Command }>;
}

export const COMMANDS: Readonly<Record<string, Entry>> = {
  query: { summary: 'Aggregate Arrow files, or standard input', load: () => import('./query.ts') },
  partial: { summary: 'Aggregate into a state, for merge to finish', load: () => import('./partial.ts') },
  merge: { summary: 'Merge states into rows, or into one state', load: () => import('./merge.ts') },
  schema: {
    summary: 'List the columns of an Arrow file, as queries see them',
    load: () => import('./schema.ts'),
  },
  serve: { summary: 'Run the HTTP service', load: () => import('./serve.ts') },
};
