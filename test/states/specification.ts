import { crc32 } from 'node:zlib';
import { tableFromIPC } from 'apache-arrow';
import { writeIpc } from '../../src/arrow/write/index.ts';
import type { Field } from '../../src/core/schema.ts';
import type { DataType } from '../../src/core/types.ts';
import { decodeResult, encodeTable, type Value } from '../support/index.ts';

// docs/state-format.md, written again without the engine.

export interface State {
  fields: Field[];
  rows: Value[][];
  /** Without the prefix. */
  metadata: Record<string, string>;
}

const SEALED = ['version', 'query', 'input', 'rows', 'span', 'groups', 'checksum', 'bucket', 'buckets'];

export function stableHash(fields: readonly Field[], row: readonly Value[]) {
  const words = fields.flatMap(({ type }, i) => [row[i] === null ? 1n : 0n, ...wordsOf(type, row[i])]);
  return [...words, 0n].reduce((hash, word) => {
    const product = BigInt.asUintN(64, (hash ^ BigInt.asUintN(64, word)) * 0x9e3779b97f4a7c15n);
    return product ^ (product >> 29n);
  }, 0x243f6a8885a308d3n);
}

function wordsOf(type: DataType, value: Value): bigint[] {
  switch (type.kind) {
    case 'null':
      return [];
    case 'float':
      return Number.isNaN(value)
        ? [0x7ff8000000000000n]
        : [...new BigUint64Array(Float64Array.of(value ?? 0).buffer)];
    case 'decimal':
      return Array.from({ length: Math.ceil(type.bits / 64) }, (_, i) => (value ?? 0n) >> BigInt(64 * i));
    case 'string':
    case 'binary':
    case 'fixedBinary': {
      const bytes = Buffer.from(value ?? '');
      const words = new BigUint64Array((bytes.length >> 3) + 1);
      new Uint8Array(words.buffer).set(bytes);
      return [BigInt(bytes.length), ...words];
    }
    default:
      return [BigInt(value ?? 0)];
  }
}

export function checksumOf({ fields, rows }: State) {
  const sum = rows.reduce((sum, row) => sum + stableHash(fields, row), 0n);
  return BigInt.asUintN(64, sum).toString(16).padStart(16, '0');
}

export function sealOf({ metadata }: State) {
  return crc32(SEALED.map((name) => metadata[name] ?? '').join('\n'))
    .toString(16)
    .padStart(8, '0');
}

export function readState(bytes: Uint8Array): State {
  const entries = [...tableFromIPC(bytes).schema.metadata].map(([key, value]) => [
    key.replace('swissagg.', ''),
    value,
  ]);
  return { ...decodeResult(bytes), metadata: Object.fromEntries(entries) };
}

/** The state exactly as it is, whether or not its metadata is true of it. */
export function writeState({ fields, rows, metadata }: State) {
  const entries = Object.entries(metadata).map(([name, value]) => [`swissagg.${name}`, value]);
  const [schema] = writeIpc(fields, [], { metadata: new Map(entries) });
  const columns = fields.map(({ type }, i) => [`c${i}`, { type, values: rows.map((row) => row[i]) }]);
  const plain = Buffer.from(encodeTable(Object.fromEntries(columns), { batchRows: 7 }));
  return Buffer.concat([schema, plain.subarray(8 + plain.readInt32LE(4))]);
}

/** With a count, a checksum and a seal that agree with it. */
export function forgeState(state: State) {
  const metadata = { ...state.metadata, groups: String(state.rows.length), checksum: checksumOf(state) };
  return writeState({ ...state, metadata: { ...metadata, seal: sealOf({ ...state, metadata }) } });
}

/** Streams that lie back to back. Each ends with a marker that no test's values hold. */
export function splitStreams(bytes: Uint8Array) {
  const streams: Buffer[] = [];
  const boundary = Buffer.from('ffffffff00000000ffffffff', 'hex');
  let rest = Buffer.from(bytes);
  for (let at = rest.indexOf(boundary); at >= 0; at = rest.indexOf(boundary)) {
    streams.push(rest.subarray(0, at + 8));
    rest = rest.subarray(at + 8);
  }
  return [...streams, rest];
}
