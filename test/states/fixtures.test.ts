import { readFileSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { gunzipSync } from 'node:zlib';
import { tableFromIPC } from 'apache-arrow';
import { expect, onTestFinished, test, vi } from 'vitest';
import { bytesOf } from '../../src/engine/result.ts';
import { Store } from '../../src/store/store.ts';
import { scratchDirectory } from '../store/server.ts';
import { decodeResult, firstDifference, sharedEngine } from '../support/index.ts';
import { readState, splitStreams } from './specification.ts';

// If one of these fails, users' stored data would be misread. Change the code, never the fixtures.

const fixture = (name: string) =>
  gunzipSync(readFileSync(new URL(`../fixtures/states/v1/${name}.gz`, import.meta.url)));
const engine = await sharedEngine({ tiny: false });

function expectSameRows(actual: Uint8Array, expected: Uint8Array) {
  expect(firstDifference(decodeResult(actual), decodeResult(expected))).toBeUndefined();
}

test.each(['aggregates', 'sets', 'keys', 'values', 'sketches'])(
  'the version 1 state of %s merges with one of today',
  async (name) => {
    const [input, old] = [fixture(`${name}.input`), fixture(`${name}.state`)];
    const query = JSON.parse(readState(splitStreams(old)[0]).metadata.query);
    const merged = await engine.merge(Buffer.concat([old, await engine.partial(input, query)]));
    expectSameRows(merged, await engine.aggregate(Buffer.concat([input, input]), query));
  },
);

test('a version 1 data directory is read, and knows its keys', async () => {
  vi.useFakeTimers({ toFake: ['Date'], now: 0 });
  onTestFinished(() => vi.useRealTimers());
  const directory = scratchDirectory();
  writeFileSync(join(directory, 'aggregations.mdb'), fixture('aggregations.mdb'));
  const store = await Store.open(engine, directory, expect.unreachable);
  onTestFinished(() => store.close());

  const [empty, events] = await store.list();
  expect([empty, events]).toMatchObject([
    { name: 'empty', schema: { v: 'int' }, rows: 0 },
    { name: 'events', rows: 1200 },
  ]);
  const [ledger, input] = [store.ledger('events'), fixture('events.input')];
  expect(await ledger.append(tableFromIPC(input).slice(100, 200), { key: 'from 100' })).toMatchObject({
    repeated: true,
  });
  await ledger.append(input);
  expectSameRows(
    bytesOf(await ledger.read({ emit: 'rows' })),
    await engine.aggregate(Buffer.concat([input, input]), events.sql),
  );
});
