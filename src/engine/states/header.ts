import { crc32 } from 'node:zlib';
import { SwissaggError } from '../../core/errors.ts';

export const STATE_VERSION = 1;

/** What a state is of, in the JSON text that its metadata holds. */
export interface Origin {
  readonly query: string;
  readonly input: string;
}

/** How much input is behind a state. */
export interface Extent {
  /** States that were written together count their rows once, in the first of them. */
  readonly rows: number;
  /** Every row number is below this. */
  readonly span: number;
}

/** The metadata of one state. docs/state-format.md specifies it. */
export interface StateHeader extends Origin, Extent {
  readonly groups: number;
  readonly checksum: bigint;
  readonly bucket?: { readonly index: number; readonly count: number };
}

const PREFIX = 'swissagg.';
const SEALED = [
  'version',
  'query',
  'input',
  'rows',
  'span',
  'groups',
  'checksum',
  'bucket',
  'buckets',
] as const;

type Entries = Partial<Record<(typeof SEALED)[number] | 'seal', string>>;

function sealOf(entries: Entries): string {
  return crc32(SEALED.map((name) => entries[name] ?? '').join('\n'))
    .toString(16)
    .padStart(8, '0');
}

export function writeHeader({
  query,
  input,
  rows,
  span,
  groups,
  checksum,
  bucket,
}: StateHeader): Map<string, string> {
  const entries: Entries = {
    version: String(STATE_VERSION),
    query,
    input,
    rows: String(rows),
    span: String(span),
    groups: String(groups),
    checksum: BigInt.asUintN(64, checksum).toString(16).padStart(16, '0'),
    ...(bucket && { bucket: String(bucket.index), buckets: String(bucket.count) }),
  };
  return new Map(
    Object.entries({ ...entries, seal: sealOf(entries) }).map(([name, text]) => [PREFIX + name, text]),
  );
}

export function isState(metadata: ReadonlyMap<string, string>): boolean {
  return metadata.has(`${PREFIX}seal`);
}

export function readHeader(metadata: ReadonlyMap<string, string>): StateHeader {
  const entries: Entries = Object.fromEntries(
    [...SEALED, 'seal'].map((name) => [name, metadata.get(PREFIX + name)]),
  );
  const { version, query = '', input = '', checksum = '' } = entries;
  if (version === undefined) {
    throw badState('The input is Arrow, but not a state: it lacks the metadata that /v1/partial writes.');
  }
  if (version !== String(STATE_VERSION)) {
    throw badState(
      `The state has format version ${version.slice(0, 20)}, and this release reads ${STATE_VERSION}. Upgrade swissagg.`,
    );
  }
  const altered = (): Error => badState("The state's metadata has been altered. Export it again.");
  if (entries.seal !== sealOf(entries) || !/^[0-9a-f]{16}$/.test(checksum)) throw altered();
  const count = (text = ''): number => {
    if (!/^\d{1,16}$/.test(text) || !Number.isSafeInteger(Number(text))) throw altered();
    return Number(text);
  };
  return {
    query,
    input,
    rows: count(entries.rows),
    span: count(entries.span),
    groups: count(entries.groups),
    checksum: BigInt(`0x${checksum}`),
    ...(entries.bucket !== undefined && {
      bucket: { index: count(entries.bucket), count: count(entries.buckets) },
    }),
  };
}

export function checkedExtent(extent: Extent): Extent {
  if (Number.isSafeInteger(extent.rows) && Number.isSafeInteger(extent.span)) return extent;
  throw new SwissaggError('limit_exceeded', 'The states stand for more than 2^53 rows.');
}

export function badState(detail: string, options?: ErrorOptions): SwissaggError {
  return new SwissaggError('invalid_state', detail, options);
}
