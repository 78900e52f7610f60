/** The formats of a result, the default first. */
export const MEDIA_TYPES = {
  arrow: 'application/vnd.apache.arrow.stream',
  'arrow-file': 'application/vnd.apache.arrow.file',
  json: 'application/json',
  ndjson: 'application/x-ndjson',
  csv: 'text/csv',
} as const;

export type Format = keyof typeof MEDIA_TYPES;

export const FORMATS = Object.keys(MEDIA_TYPES) as readonly Format[];

export const COMPRESSIONS = ['lz4', 'zstd'] as const;

export type Compression = (typeof COMPRESSIONS)[number];

export const FORMULA_CHOICES = ['escape', 'keep'] as const;

export interface OutputOptions {
  readonly format?: Format;
  /** Of the buffers of an Arrow result. */
  readonly compression?: Compression;
  /** Whether CSV text that a spreadsheet would run as a formula gets an apostrophe in front. */
  readonly formulas?: (typeof FORMULA_CHOICES)[number];
}
