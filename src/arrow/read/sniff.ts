import { SwissaggError } from '../../core/errors.ts';
import { FILE_MAGIC } from './footer.ts';
import { LIMITS } from './limits.ts';

/** How much of the start of an input `sniff` wants. Every Arrow input with a schema is longer. */
export const SNIFF_BYTES = 32;

const CONVERT =
  'Convert it to Arrow IPC, for example with pyarrow.feather.write_feather or write_ipc in Polars.';
const UNPACK = 'Unpack it first; over HTTP, a gzip body needs the header Content-Encoding: gzip.';

/** Patterns over the first bytes, read as Latin-1. */
const OTHER_FORMATS: readonly (readonly [RegExp, name: string, remedy: string])[] = [
  [/^PAR[1E]/, 'Parquet', CONVERT],
  [/^FEA1/, 'Feather version 1', CONVERT],
  [/^ORC/, 'ORC', CONVERT],
  [/^Obj\cA/, 'Avro', CONVERT],
  [/^SQLite format/, 'an SQLite database', CONVERT],
  [/^.{8}DUCK/s, 'a DuckDB database', CONVERT],
  [/^\x93NUMPY/, 'a NumPy array', CONVERT],
  [/^PK\cC\cD/, 'a zip archive or an Excel workbook', CONVERT],
  [/^.\x8b\cH/, 'gzip', UNPACK],
  [/^\x28\xb5\x2f\xfd/, 'Zstandard', UNPACK],
  [/^\cD\x22\x4d\cX/, 'LZ4', UNPACK],
  [/^BZh\d/, 'bzip2', UNPACK],
  [/^\xfd7zXZ/, 'xz', UNPACK],
  [/^(\/\/\/\/\/|QVJST1cx)/, 'Arrow in base64', 'Send the bytes themselves.'],
  [/^(\xef\xbf\xbd|\xc3\xbf){4}/, 'Arrow that was decoded as text', 'Send it as binary.'],
  [/^--[ -~]{8}/, 'a multipart form', 'Send the Arrow bytes as the whole body, as curl -T does.'],
  [/^version https:\/\/git-lfs/, 'a Git LFS pointer', 'Fetch the file that it stands for.'],
];

const TEXT_FORMATS: readonly (readonly [RegExp, name: string, remedy: string])[] = [
  [/^(\xef\xbb\xbf)?\s*[[{]/, 'JSON', CONVERT],
  [
    /^(\xef\xbb\xbf)?\s*</,
    'HTML or XML',
    'If it was downloaded, it may be an error page in place of the data.',
  ],
  [/^[ -~]+\.(arrows?|feather|ipc|state)$/, 'the name of a file', 'Send its bytes, as curl -T does.'],
  [/^([\t\n\r -~\x80-\xfe]+$|\xff\xfe)/, 'CSV or other text', CONVERT],
];

/** Tells the two Arrow formats apart, and refuses anything else by name. */
export function sniff(head: Buffer): 'stream' | 'file' {
  const text = head.toString('latin1');
  if (text.startsWith('\xff\xff\xff\xff')) return 'stream';
  if (text.startsWith(FILE_MAGIC)) return 'file';
  if (text === '') {
    throw new SwissaggError('not_arrow', 'The input is empty. Send an Arrow IPC stream or file.');
  }
  const matches = ([pattern]: (typeof OTHER_FORMATS)[number]): boolean => pattern.test(text);
  const signed = OTHER_FORMATS.find(matches);
  if (signed === undefined && isLegacyStream(head)) return 'stream';
  const [, name, remedy] = signed ??
    TEXT_FORMATS.find(matches) ?? [null, 'an unknown binary format', CONVERT];
  throw new SwissaggError('not_arrow', `The input looks like ${name}, not Arrow IPC. ${remedy}`);
}

/** Before Arrow 0.15 a stream began with a bare length, and then the offset of a table within it. */
function isLegacyStream(head: Buffer): boolean {
  if (head.length < 8) return false;
  const [length, root] = [head.readUInt32LE(0), head.readUInt32LE(4)];
  return length <= LIMITS.metadataBytes && length % 4 === 0 && root >= 4 && root < length && root % 4 === 0;
}
