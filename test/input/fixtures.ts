import { readdirSync } from 'node:fs';
import { fileURLToPath } from 'node:url';

export function fixturePath(name: string): string {
  return fileURLToPath(new URL(`../fixtures/arrow/${name}`, import.meta.url));
}

/** The same rows, as each producer really wrote them. */
export const FIXTURES: string[] = readdirSync(fixturePath('')).filter((name) =>
  /\.(arrows?|feather)$/.test(name),
);
