import { existsSync } from 'node:fs';
import { join } from 'node:path';
import { beforeAll, describe, expect, test } from 'vitest';
import { container, replayDockerfile, type Stage } from './support/dockerfile.ts';
import { CHECKOUT, run, serve } from './support/processes.ts';
import { COUNTS, COUNTS_PATH, SAMPLE, sortedRows } from './support/sample.ts';

const SWISSAGG_TOKEN = 'the-token';
const PROFILES = ['metrics', 'load', 'spark'].flatMap((name) => ['--profile', name]);

const compose = (token: string, ...args: string[]) =>
  run(['docker-compose', '-f', 'docker/compose.yaml', ...PROFILES, ...args], {
    cwd: CHECKOUT,
    env: { ...process.env, SWISSAGG_TOKEN: token },
  });

test('Compose accepts the file with every profile', async () => {
  const services = await compose(SWISSAGG_TOKEN, 'config', '--services');
  expect(services.trim().split('\n').sort()).toEqual([
    'load',
    'prometheus',
    'spark-master',
    'spark-swissagg-1',
    'spark-swissagg-2',
    'spark-worker-1',
    'spark-worker-2',
    'swissagg',
  ]);
});

test('Compose refuses to go on without a token', async () => {
  await expect(compose('', 'config')).rejects.toThrow('Set SWISSAGG_TOKEN');
});

test('Prometheus accepts its configuration', async () => {
  const check = ['promtool', 'check', 'config', '--syntax-only', 'docker/prometheus.yml'];
  expect(await run(check, { cwd: CHECKOUT })).toContain('SUCCESS');
});

// Only root can start a process as the image's user.
describe.runIf(process.getuid?.() === 0)('the Dockerfile, replayed', () => {
  let stages: Record<string, Stage>;
  let image: Stage;
  let service: Awaited<ReturnType<typeof serve>>;
  const checkHealth = () => run(image.healthcheck, container(image, { SWISSAGG_PORT: service.port }));

  beforeAll(async () => {
    stages = await replayDockerfile();
    image = Object.values(stages).at(-1)!;
    service = await serve([...image.entrypoint, ...image.cmd], container(image, { SWISSAGG_TOKEN }));
  });

  test('its user can write only where Compose mounts volumes', async () => {
    const { uid, gid, root } = image;
    const found = await run(['find', '.', '-writable', '-prune'], { cwd: root, uid, gid });
    const writable = found.trim().split('\n').sort();
    expect(writable.map((path) => join(root, path))).toEqual([
      image.env.SWISSAGG_DATA_DIR,
      image.env.SWISSAGG_SPILL_DIR,
    ]);
    const configuration = await compose(SWISSAGG_TOKEN, 'config');
    for (const path of writable) expect(configuration).toContain(path.slice(1));
  });

  test('it holds no development tools', () => {
    const has = (name: string) => existsSync(join(image.root, 'app/node_modules', name));
    expect(['fastify', 'typescript', 'vitest', '@duckdb/node-api'].filter(has)).toEqual(['fastify']);
  });

  test('it does not start without a token', async () => {
    const options = { ...container(image, { SWISSAGG_PORT: '0' }), timeout: 20_000 };
    await expect(run([...image.entrypoint, ...image.cmd], options)).rejects.toThrow('SWISSAGG_TOKEN');
  });

  test('it answers those who have the token, and serves the console', async () => {
    const post = (token: string) =>
      fetch(service.url + COUNTS_PATH, {
        method: 'POST',
        body: SAMPLE,
        headers: { authorization: `Bearer ${token}` },
      });
    expect((await post('another')).status).toBe(401);
    expect(sortedRows(await (await post(SWISSAGG_TOKEN)).text())).toEqual(COUNTS);
    for (const path of ['/', '/console/src/console/main.js', '/console/sample.arrow']) {
      expect((await fetch(service.url + path)).status).toBe(200);
    }
  });

  test('the load stage drives it', async () => {
    const load = stages.load!;
    const report = await run([...load.entrypoint, service.url, '2'], container(load, { SWISSAGG_TOKEN }));
    expect(report).toContain('requests in');
  });

  test('it is healthy until SIGTERM, and then exits with 0', async () => {
    await checkHealth();
    expect(await service.stop()).toBe(0);
    await expect(checkHealth()).rejects.toThrow();
  });
});
