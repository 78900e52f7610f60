import { expect, test } from 'vitest';
import { readSettings } from '../../src/server/settings.ts';
import { SMALL, startService } from './service.ts';

const COUNT = '/v1/aggregate?agg=count(*)';

test('on loopback, foreign host names and origins are refused', async () => {
  const { post, url } = await startService({ 'allowed-hosts': 'Data.example' });
  const status = async (headers: Record<string, string>) => (await post(COUNT, SMALL, { headers })).status;
  for (const host of ['localhost:1', '[::1]:1', '127.0.0.2', 'data.example'])
    expect(await status({ host })).toBe(200);
  for (const host of ['other.example', '127.0.0.1.example', 'localhost.example'])
    expect(await status({ host })).toBe(403);
  expect(await status({ origin: url })).toBe(200);
  for (const origin of ['http://other.example', 'http://127.0.0.1:1', 'null'])
    expect(await status({ origin })).toBe(403);
});

test('a token guards everything but the probes and the API description', async () => {
  const { post, get } = await startService({ token: 'sesame', host: '0.0.0.0' });
  const withToken = (authorization: string) =>
    post(COUNT, SMALL, { headers: { authorization, host: 'any.example' } });
  expect(await post(COUNT, SMALL)).toMatchObject({ status: 401, headers: { 'www-authenticate': 'Bearer' } });
  for (const wrong of ['Bearer sesam', 'Bearer sesame!', 'sesame', 'Bearer '])
    expect((await withToken(wrong)).status).toBe(401);
  expect((await withToken('bearer sesame')).status).toBe(200);
  const answers = await Promise.all(
    ['/healthz', '/readyz', '/openapi.json', '/metrics', '/none'].map((path) => get(path)),
  );
  expect(answers.map(({ status }) => status)).toEqual([200, 200, 200, 401, 401]);
});

test('a listed origin passes its preflight, and can read results and errors', async () => {
  const origin = 'https://app.example';
  const { post } = await startService({ token: 'sesame', 'cors-origins': origin });
  const headers = { 'access-control-allow-origin': origin };
  const preflight = { method: 'OPTIONS', headers: { origin, 'access-control-request-method': 'POST' } };
  expect(await post(COUNT, undefined, preflight)).toMatchObject({ status: 204, headers });
  expect(await post(COUNT, SMALL, { headers: { origin } })).toMatchObject({ status: 401, headers });
  const authorization = 'Bearer sesame';
  expect(await post(COUNT, SMALL, { headers: { origin, authorization } })).toMatchObject({
    status: 200,
    headers,
  });
  expect(
    (await post(COUNT, SMALL, { headers: { origin: 'https://other.example', authorization } })).status,
  ).toBe(403);
});

test('a flag comes before a variable, and a variable before the default', () => {
  const env = {
    SWISSAGG_PORT: '1',
    SWISSAGG_MEMORY: '1.5GiB',
    SWISSAGG_IDLE_TIMEOUT: '2m',
    SWISSAGG_TOKEN: '',
  };
  const expected = {
    port: 2,
    memory: 1.5 * 2 ** 30,
    idleTimeout: 120_000,
    host: '127.0.0.1',
    token: undefined,
  };
  expect(readSettings({ port: '2' }, env)).toMatchObject(expected);
  expect(readSettings({ host: '::' }, { SWISSAGG_NO_AUTH: '1' }).noAuth).toBe(true);
});

test.each([
  [{ port: '65536' }, {}, '--port'],
  [{}, { SWISSAGG_THREADS: '0' }, 'SWISSAGG_THREADS'],
  [{}, { SWISSAGG_MEMORY: '512' }, 'SWISSAGG_MEMORY'],
  [{ 'idle-timeout': '5 parsecs' }, {}, '--idle-timeout'],
  [{ 'log-level': 'loud' }, {}, '--log-level'],
  [{ 'cors-origins': '*' }, {}, '--cors-origins'],
  [{ token: '' }, {}, '--token'],
  [{ host: '' }, {}, '--host'],
  [{ host: '0.0.0.0' }, { SWISSAGG_TOKEN: '' }, 'SWISSAGG_TOKEN'],
  [{ 'no-auth': true, token: 'x' }, {}, '--no-auth'],
])('%j with %j is refused by name', (flags, env, name) => {
  expect(() => readSettings(flags, env)).toThrow(name);
});
