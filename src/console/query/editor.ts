import { byId } from '../dom.ts';
import { readPicks } from './builder.ts';
import { toSql } from './sql.ts';

export interface Draft {
  readonly sql: string;
  /** Known only for a query that was picked. */
  readonly keyCount?: number;
}

const form = byId<HTMLFormElement>('query');
const asSql = byId<HTMLInputElement>('as-sql');
const text = byId<HTMLTextAreaElement>('sql');
let lastPicked = '';

// The picks carry over into SQL, but replace what was typed only once they have changed.
asSql.addEventListener('change', () => {
  const picked = toSql(readPicks());
  if (picked !== lastPicked) text.value = picked;
  lastPicked = picked;
});

text.addEventListener('keydown', (event) => {
  if (event.key === 'Enter' && (event.ctrlKey || event.metaKey)) form.requestSubmit();
});

export function readDraft(): Draft {
  if (asSql.checked) return { sql: text.value };
  const picks = readPicks();
  return { sql: toSql(picks), keyCount: picks.keys.length };
}
