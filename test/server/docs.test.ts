import { readFileSync } from 'node:fs';
import { expect, test } from 'vitest';
import { ERRORS } from '../../src/core/errors.ts';
import { SMALL_BODY_BYTES } from '../../src/server/exchange/upload.ts';
import { LINGER_MILLISECONDS, MAX_HEADER_BYTES } from '../../src/server/plugins/problems.ts';
import { flagOf, SETTINGS, type Setting, variableOf } from '../../src/server/settings.ts';
import { startService } from './service.ts';

const page = (name: string) => readFileSync(new URL(`../../docs/${name}.md`, import.meta.url), 'utf8');

/** The body rows of the table under a heading, without code marks. */
function tableUnder(heading: string) {
  const section = page('operations')
    .split(/^## /m)
    .find((text) => text.startsWith(`${heading}\n`))!;
  const lines = section.split('\n').filter((line) => line.startsWith('|'));
  return lines.slice(2).map((line) =>
    line
      .split('|')
      .slice(1, -1)
      .map((cell) => cell.trim().replaceAll('`', '')),
  );
}

test('every setting is documented with its default', () => {
  const settings = Object.entries<Setting<unknown>>(SETTINGS).map(([name, setting]) => [
    `--${flagOf(name)}`,
    variableOf(name),
    setting.default ?? '',
  ]);
  expect(tableUnder('Settings').map((row) => row.slice(0, 3))).toEqual(settings);
});

test('every error code is documented with its status', () => {
  const errors = Object.entries(ERRORS).map(([code, { status }]) => [code, String(status)]);
  expect(
    tableUnder('Errors')
      .map((row) => row.slice(0, 2))
      .sort(),
  ).toEqual(errors.sort());
});

test('every fixed limit is documented', async () => {
  const { app } = await startService();
  expect(tableUnder('Limits').map((row) => row[1])).toEqual([
    `${MAX_HEADER_BYTES / 1024} KiB`,
    `${app.server.headersTimeout / 1000} s`,
    `${app.server.keepAliveTimeout / 1000} s`,
    `${SMALL_BODY_BYTES / 1024} KiB`,
    `${LINGER_MILLISECONDS.total / 1000} s, or a pause of ${LINGER_MILLISECONDS.pause / 1000} s`,
  ]);
});

test('every metric is documented with its type', async () => {
  const { get } = await startService();
  const metrics = [...(await get('/metrics')).text.matchAll(/^# TYPE (swissagg_\w+) (\w+)/gm)].map(
    ([, ...cells]) => cells,
  );
  expect(
    tableUnder('Metrics')
      .map((row) => row.slice(0, 2))
      .sort(),
  ).toEqual(metrics.sort());
});

test('every route and parameter is documented', async () => {
  const { app } = await startService();
  const paths = app.swagger().paths as Record<string, Record<string, { parameters?: { name: string }[] }>>;
  for (const [path, operations] of Object.entries(paths)) {
    for (const [method, { parameters = [] }] of Object.entries(operations)) {
      for (const term of [`${method.toUpperCase()} ${path}`, ...parameters.map(({ name }) => name)])
        expect(page('http')).toContain(`\`${term}\``);
    }
  }
});
