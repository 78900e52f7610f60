import { mkdirSync, readFileSync, symlinkSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { beforeAll, describe, expect, test } from 'vitest';
import { CHECKOUT, freshCopy, run, scratchFolder, serve, serveCheckout } from './support/processes.ts';
import { SAMPLE } from './support/sample.ts';

interface Example {
  readonly heading: string;
  readonly language: string;
  readonly code: string;
  /** The `text` block that follows it. */
  readonly prints?: string;
}

const INTERPRETERS: Record<string, [extension: string, ...command: string[]]> = {
  sh: ['sh', 'bash', '-euo', 'pipefail'],
  js: ['mjs', process.execPath],
  python: ['py', process.env.PYTHON ?? 'python3'],
};

function examplesIn(page: string): Example[] {
  const sections = readFileSync(join(CHECKOUT, page), 'utf8').split(/^## /m);
  return sections.flatMap((section) =>
    [...section.matchAll(/^```(\w+)\n(.*?)^```\n(?:\n```text\n(.*?)^```\n)?/gms)].map(
      ([, language, code, prints]) => ({
        heading: section.split('\n', 1)[0]!,
        language: language!,
        code: code!,
        prints,
      }),
    ),
  );
}

/** As written, but for the port. */
function runExample({ language, code }: Example, cwd: string, port: string) {
  const [extension, ...interpreter] = INTERPRETERS[language]!;
  writeFileSync(join(cwd, `example.${extension}`), code.replaceAll('localhost:8080', `localhost:${port}`));
  return run([...interpreter, `example.${extension}`], { cwd });
}

describe('the README, in a fresh clone', () => {
  const [start, ...examples] = examplesIn('README.md');
  let cwd: string;
  let port: string;

  beforeAll(async () => {
    cwd = await freshCopy();
    ({ port } = await serve(['bash', '-c', start!.code], { cwd }));
  });

  test.each(examples)('$heading: $language', async (example) => {
    expect(await runExample(example, cwd, port)).toBe(example.prints);
  });
});

describe('the recipes', () => {
  const examples = examplesIn('docs/recipes.md').filter(({ code }) => !code.includes('import polars'));
  const cwd = scratchFolder();
  let port: string;

  beforeAll(async () => {
    writeFileSync(join(cwd, 'sample.arrow'), SAMPLE);
    mkdirSync(join(cwd, 'node_modules'));
    symlinkSync(CHECKOUT, join(cwd, 'node_modules/swissagg'));
    for (const name of ['apache-arrow', 'nodejs-polars']) {
      symlinkSync(join(CHECKOUT, 'node_modules', name), join(cwd, 'node_modules', name));
    }
    ({ port } = await serveCheckout());
  });

  test.each(examples)('$heading: $language', async (example) => {
    expect(await runExample(example, cwd, port)).toBe(example.prints);
  });
});
