import { connect } from 'node:net';
import { gzipSync } from 'node:zlib';
import { expect, test } from 'vitest';
import { MEDIA_TYPES } from '../../src/core/output.ts';
import { decodeResult } from '../support/index.ts';
import { SMALL, startService, wideBody } from './service.ts';

const SUMS = '/v1/aggregate?by=k&agg=sum(v)&order=k';
const SUMS_CSV = 'k,sum(v)\nZürich,2\na,4\n';

test('both forms of a query give Arrow by default, with timings', async () => {
  const { post, untilIdle } = await startService();
  const sql = encodeURIComponent('SELECT k, sum(v) GROUP BY ALL ORDER BY k');
  for (const path of [SUMS, `/v1/aggregate?sql=${sql}`, `${SUMS}&format=arrow-file`]) {
    const { bytes, headers } = await post(path, SMALL);
    expect(decodeResult(bytes).rows).toEqual([
      ['Zürich', 2n],
      ['a', 4n],
    ]);
    expect(headers['content-length']).toBe(String(bytes.length));
    expect(headers['server-timing']).toMatch(/^\w+;dur=[\d.]+(, \w+;dur=[\d.]+)*$/);
  }
  await untilIdle();
});

test('parameters repeat, and a large result streams', async () => {
  const { post } = await startService();
  expect((await post('/v1/aggregate?agg=min(v)&agg=max(v)&format=csv', SMALL)).text).toBe(
    'min(v),max(v)\n1,3\n',
  );
  const { text, headers } = await post('/v1/aggregate?by=k&format=csv', wideBody());
  expect(headers['transfer-encoding']).toBe('chunked');
  expect(new Set(text.split('\n').slice(1, -1)).size).toBe(20_000);
});

test('Accept picks the format, unless format is given', async () => {
  const { post } = await startService();
  const typeFor = async (accept: string, path = SUMS) =>
    (await post(path, SMALL, { headers: { accept } })).headers['content-type'];
  expect(await typeFor('text/*')).toBe('text/csv; charset=utf-8');
  expect(await typeFor('application/json, text/plain, */*')).toBe(MEDIA_TYPES.json);
  expect(await typeFor('application/json;q=0.5, Application/X-NDJSON')).toBe(MEDIA_TYPES.ndjson);
  expect(await typeFor(`*/*, ${MEDIA_TYPES.arrow};q=0`)).toBe(MEDIA_TYPES['arrow-file']);
  expect(await typeFor('text/html, *; q=.2, */*; q=.2')).toBe(MEDIA_TYPES.arrow);
  expect(await typeFor('text/csv', `${SUMS}&format=json`)).toBe(MEDIA_TYPES.json);
  expect(await post(SUMS, SMALL, { headers: { accept: 'image/png' } })).toMatchObject({ status: 406 });
});

test('the body may have any Content-Type, be chunked, or be gzipped', async () => {
  const { post } = await startService();
  const types = ['application/json', 'application/x-www-form-urlencoded', 'nonsense', ''];
  for (const headers of [
    ...types.map((type) => ({ 'content-type': type })),
    { 'transfer-encoding': 'chunked' },
  ]) {
    expect((await post(`${SUMS}&format=csv`, SMALL, { headers })).text).toBe(SUMS_CSV);
  }
  const gzip = { headers: { 'content-encoding': 'gzip' } };
  expect((await post('/v1/aggregate?agg=count(*)&format=csv', gzipSync(wideBody()), gzip)).text).toBe(
    'count(*)\n20000\n',
  );
  expect(await post(SUMS, gzipSync(SMALL).subarray(0, -4), gzip)).toMatchObject({ code: 'invalid_request' });
  expect(await post(SUMS, SMALL, gzip)).toMatchObject({ code: 'invalid_request' });
  expect(await post(SUMS, SMALL, { headers: { 'content-encoding': 'br' } })).toMatchObject({ status: 415 });
});

test('a URL may hold 64 KiB of escaped query, and a longer one is a problem', async () => {
  const { post } = await startService();
  const padded = (spaces: number) => `/v1/aggregate?format=csv&sql=SELECT${'%20'.repeat(spaces)}sum(v)`;
  expect((await post(padded(65_000), SMALL)).text).toBe('sum(v)\n6\n');
  expect(await post(padded(100_000), SMALL)).toMatchObject({ status: 413, code: 'limit_exceeded' });
});

// Node's HTTP parser lets such a URL through up to 20.19, and refuses it from 20.20 on.
test('a literal in unescaped UTF-8 is read right or refused with the remedy', async () => {
  const { port } = await startService();
  const socket = connect(port, '127.0.0.1');
  socket.write(
    `POST /v1/aggregate?agg=sum(v)&where=k='Zürich'&format=csv HTTP/1.0\r\ncontent-length: ${SMALL.length}\r\n\r\n`,
  );
  socket.write(SMALL);
  expect(String(Buffer.concat(await socket.toArray()))).toMatch(
    /\r\n\r\nsum\(v\)\n2\n$|^HTTP\/1.1 400 .*percent-encode/s,
  );
});

test.each([
  ['', 400, 'invalid_query', 'no query'],
  ['?sql=SELECT+1&by=k', 400, 'invalid_query', 'short form'],
  ['?by=k&fromat=csv', 400, 'invalid_option', "no parameter 'fromat'"],
  ['?by=k&format=xml', 400, 'invalid_option', 'arrow, arrow-file, json'],
  ['?by=k&where=v>1&where=v<3', 400, 'invalid_option', 'only once'],
  ['?by=k&limit=many', 400, 'invalid_option', 'whole number'],
  ['?by=k&max_groups=0', 400, 'invalid_option', 'max_groups'],
  ['?by=k&overflow=rest', 400, 'invalid_option', 'needs max_groups'],
  ['?by=k&format=csv&compression=lz4', 400, 'invalid_option', 'compression'],
  ["?by=k&where=k+LIKE+'a%'", 400, 'invalid_request', '%25'],
  ['?by=k+v', 400, 'syntax_error', '%2B'],
  ['?by=missing', 400, 'unknown_column', 'missing'],
  ['?by=k&max_groups=1', 422, 'too_many_groups', 'max_groups'],
  ['s?by=k', 404, 'not_found', '/v1/aggregates'],
  ['%zz', 400, 'invalid_request', 'url'],
])('/v1/aggregate%s is a problem', async (query, status, code, detail) => {
  const { post } = await startService();
  const problem = { status, code, title: expect.any(String), detail: expect.stringContaining(detail) };
  expect(await post(`/v1/aggregate${query}`, SMALL)).toMatchObject(problem);
});

test('bad bodies and methods are problems, and return their memory', async () => {
  const { post, untilIdle } = await startService();
  expect(await post(SUMS)).toMatchObject({ status: 415, code: 'not_arrow' });
  expect(await post(SUMS, Buffer.from('k,v\na,1\n'))).toMatchObject({ status: 415, code: 'not_arrow' });
  expect(await post(SUMS, SMALL.subarray(0, -20))).toMatchObject({ status: 400, code: 'invalid_arrow' });
  const put = await post(SUMS, SMALL, { method: 'PUT' });
  expect(put).toMatchObject({
    status: 405,
    headers: { allow: 'POST' },
    detail: expect.stringContaining('-X POST'),
  });
  await untilIdle();
});

test('explain tells how a query ran', async () => {
  const { post, untilIdle } = await startService();
  const explanation = JSON.parse(
    (await post('/v1/explain?by=k&agg=sum(v)&where=v<9007199254740993', SMALL)).text,
  );
  expect(explanation).toMatchObject({
    rows: 3,
    groups: 2,
    columns: [
      { name: 'k', type: 'string' },
      { name: 'sum(v)', type: 'int64' },
    ],
  });
  expect(JSON.stringify(explanation.plan)).toContain('"9007199254740993"');
  await untilIdle();
});

test('OpenAPI describes every route and its parameters', async () => {
  const { get } = await startService();
  const { paths } = JSON.parse((await get('/openapi.json')).text);
  expect(Object.keys(paths)).toEqual(
    expect.arrayContaining(['/v1/aggregate', '/v1/explain', '/healthz', '/readyz', '/metrics']),
  );
  const { parameters, requestBody, responses } = paths['/v1/aggregate'].post;
  expect(parameters).toContainEqual(expect.objectContaining({ name: 'by', in: 'query' }));
  expect(Object.keys(requestBody.content)).toContain(MEDIA_TYPES.arrow);
  expect(Object.keys(responses[200].content)).toEqual(Object.values(MEDIA_TYPES));
});

test('metrics count rows, bytes and errors', async () => {
  const { post, untilMetric } = await startService();
  await post(SUMS, SMALL);
  await post('/v1/aggregate?by=missing', SMALL);
  await untilMetric('input_rows_total 3');
  await untilMetric(`input_bytes_total ${2 * SMALL.length}`);
  await untilMetric('errors_total{code="unknown_column"} 1');
  await untilMetric('request_duration_seconds_count{route="/v1/aggregate",status="200"} 1');
});

test('the log has a line for each request, with no token, literal or value', async () => {
  const { post, log, until } = await startService(
    { token: 'secret-token' },
    (engine) => (input, query, options) => {
      if (typeof query === 'string') throw new TypeError(`Failed on\n    at ${query}`);
      return engine.run(input, query, options);
    },
  );
  const sending = { headers: { authorization: 'Bearer secret-token', 'x-request-id': 'trace-1' } };
  const paths = [
    `${SUMS}&where=k<>'secret'`,
    `${SUMS}&where='secret'+'`,
    '/secret',
    '/v1/aggregate?sql=secret',
  ];
  const answers = [];
  for (const path of paths) answers.push(await post(path, SMALL, sending));
  expect(answers[3]).toMatchObject({ status: 500, headers: { 'x-request-id': 'trace-1' } });
  expect(answers[3]!.text).not.toContain('secret');
  const lines = () => log.filter(({ id }) => id === 'trace-1');
  await until(() => expect(lines().map(({ status }) => status)).toEqual([200, 400, 404, 500]));
  expect(lines()[3]).toMatchObject({ level: 50, error: { name: 'TypeError', frames: expect.any(Array) } });
  expect(JSON.stringify(log)).not.toMatch(/secret|Zürich/);
});
