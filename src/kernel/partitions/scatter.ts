import { type I32, type Jump, when } from '../../wasm/index.ts';
import type { Blueprint } from '../blueprint.ts';
import { frame, frameCells } from '../frame.ts';
import type { Payload } from '../groups/state.ts';
import type { Key } from '../keys/layout.ts';
import type { Feed } from '../loop.ts';
import { struct } from '../runtime/struct.ts';

/** Where the next record of a partition goes, and where its chunk ends. There is one for each partition. */
export const Cursor = struct('next', 'end');

export interface Entry {
  readonly key: Key;
  readonly payload: Payload;
}

/** Room for a record at the end of a partition. It pauses for a new chunk if there is none. */
export function claim(cursors: I32, partition: I32, bytes: I32, pause: Jump): I32 {
  const cursor = Cursor.at(cursors.add(partition.mul(Cursor.bytes)));
  const address = cursor.next.get();
  when(bytes.gtU(cursor.end.get().sub(address)), () => {
    frameCells().fullPartition.set(partition);
    frameCells().wantedBytes.set(bytes);
    pause();
  });
  cursor.next.set(address.add(bytes));
  return address;
}

export function scatter(blueprint: Blueprint, { key, payload }: Entry, partition: I32, pause: Jump): void {
  const record = blueprint.records[payload.kind].prepare(key, blueprint.flatten(payload));
  record.write(claim(frame(`${payload.kind}Records`), partition, record.bytes, pause));
}

/** The records of a chunk, by address. */
export function records(blueprint: Blueprint, kind: Payload['kind']): Feed<Entry> {
  return (address: I32, visit) => {
    const { key, values, end } = blueprint.records[kind].read(address);
    visit({ key, payload: blueprint.unflatten(kind, values) });
    return end;
  };
}
