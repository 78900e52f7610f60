import { readFileSync, writeFileSync } from 'node:fs';

const PAGE = 'docs/performance.md';

/** Replaces what stands between `<!-- section -->` and `<!-- /section -->` on the performance page. */
export function publish(section: string, markdown: string): void {
  const page = readFileSync(PAGE, 'utf8');
  const [opening, closing] = [`<!-- ${section} -->`, `<!-- /${section} -->`];
  const [start, end] = [page.indexOf(opening), page.indexOf(closing)];
  if (start < 0 || end < start) throw new Error(`${PAGE} lacks the markers ${opening} and ${closing}.`);
  writeFileSync(PAGE, `${page.slice(0, start)}${opening}\n${markdown.trim()}\n${page.slice(end)}`);
}
