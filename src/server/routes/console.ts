import { readdirSync } from 'node:fs';
import { readFile } from 'node:fs/promises';
import { createRequire } from 'node:module';
import { dirname, extname, join, sep } from 'node:path';
import type { Part } from '../service.ts';

const PACKAGE = dirname(createRequire(import.meta.url).resolve('swissagg/package.json'));
const STATIC = 'src/console/static';
/** The browser loads the compiler's output as it is: the console's own modules, and those that they share. */
const MODULES = /^(?:(?:console|client|core)\/.*|sql\/syntax\/keywords)\.js$/;

const CONTENT_TYPES: Readonly<Record<string, string>> = {
  '.html': 'text/html; charset=utf-8',
  '.css': 'text/css; charset=utf-8',
  '.js': 'text/javascript; charset=utf-8',
  '.svg': 'image/svg+xml',
  '.arrow': 'application/vnd.apache.arrow.file',
};

const HEADERS = {
  'content-security-policy': [
    "default-src 'none'",
    "script-src 'self'",
    "style-src 'self'",
    "img-src 'self'",
    "connect-src 'self'",
    "base-uri 'none'",
    "form-action 'none'",
    "frame-ancestors 'none'",
    "require-trusted-types-for 'script'",
    "trusted-types 'none'",
  ].join('; '),
  'x-content-type-options': 'nosniff',
  'cache-control': 'no-cache',
};

/** Each file has a route of its own, so no request names a path on disk. None holds data, so none needs the token. */
export const webConsole: Part = (app) => {
  const serve = (url: string, path: string): void => {
    app.get(url, { config: { public: true }, schema: { hide: true } }, async (_request, reply) => {
      const bytes = await readFile(join(PACKAGE, path));
      reply.headers(HEADERS).type(CONTENT_TYPES[extname(path)]!);
      return bytes;
    });
  };

  serve('/console/sample.arrow', 'sample.arrow');
  for (const name of filesIn(STATIC))
    serve(name === 'index.html' ? '/' : `/console/${name}`, `${STATIC}/${name}`);
  for (const name of filesIn('dist/src')) {
    if (MODULES.test(name)) serve(`/console/src/${name}`, `dist/src/${name}`);
  }
};

function filesIn(folder: string): string[] {
  const names = readdirSync(join(PACKAGE, folder), { recursive: true, encoding: 'utf8' });
  return names.map((name) => name.replaceAll(sep, '/'));
}
