import { LRUCache } from 'lru-cache';
import { SwissaggError } from '../../core/errors.ts';
import { malformedColumn } from '../../core/malformed.ts';
import type { ColumnPath, InputField, InputType } from '../../core/schema.ts';
import { INT32 } from '../../core/types.ts';
import type { ColumnLayout } from '../../core/vectors.ts';
import { type FieldType, readFieldType, readInteger } from './field-type.ts';
import type { FlatTable } from './flatbuffer.ts';
import { checkMetadataSize, LIMITS, MIB } from './limits.ts';

/** Where a column comes in a batch's lists: how many of each thing precede it. */
export interface Place {
  nodes: number;
  buffers: number;
  /** Columns of views, each of which brings its own number of data buffers. */
  views: number;
  /** Before Arrow 1.0, each had one more buffer. */
  unions: number;
}

export interface Column {
  readonly name: string;
  readonly type: InputType;
  readonly place: Readonly<Place>;
  /** How kernels see it. Absent for structs and unsupported types. */
  readonly layout?: ColumnLayout;
  /** The fields of a struct. */
  readonly children?: readonly Column[];
  /** `entries` is the only column of its dictionary's batches. */
  readonly dictionary?: { readonly id: bigint; readonly entries: Column };
  readonly runs?: { readonly ends: Column; readonly values: Column };
}

export interface Schema {
  readonly fields: readonly InputField[];
  readonly metadata: ReadonlyMap<string, string>;
  readonly columns: readonly Column[];
  /** The place after the last column. */
  readonly end: Readonly<Place>;
}

const START: Readonly<Place> = { nodes: 0, buffers: 0, views: 0, unions: 0 };
const BIG_ENDIAN = 1;

const CACHE_SIZE = { max: 256, maxSize: 8 * MIB, maxEntrySize: MIB };

/** Spares a request the parsing. */
const byBytes = new LRUCache<string, Schema>(CACHE_SIZE);
/** Gives one `fields` to schemas that differ only in metadata, or in the rest of their footer. */
const byColumns = new LRUCache<string, readonly InputField[]>(CACHE_SIZE);

/** `table` lies within `bytes`. Equal columns give the same `fields` object, so callers can cache by identity. */
export function readSchema(table: FlatTable, bytes: Buffer): Schema {
  const key = bytes.length <= MIB ? bytes.toString('latin1') : undefined;
  const cached = key && byBytes.get(key);
  if (cached) return cached;
  const reader = new SchemaReader();
  const { columns, metadata, end } = reader.read(table);
  const shape = reader.weight <= MIB ? JSON.stringify(columns.map(shapeOf)) : undefined;
  const fields = (shape && byColumns.get(shape)) || columns.map(asField);
  const schema = { columns, metadata, end, fields };
  if (key && shape) {
    byColumns.set(shape, fields, { size: reader.weight });
    byBytes.set(key, schema, { size: Math.max(key.length, reader.weight) });
  }
  return schema;
}

/** All that a query can tell about a column, as plain data. */
export function shapeOf({ name, type, layout, children }: Column): unknown {
  return [name, children?.map(shapeOf) ?? layout ?? type];
}

/** The structs on the way to a column, and then the column. */
export function lineage(schema: Schema, path: ColumnPath): Column[] {
  const line: Column[] = [];
  for (const index of path) line.push((line.at(-1)?.children ?? schema.columns)[index]!);
  return line;
}

/** Tables and strings can be shared, so a small schema can unfold without end: this counts as it goes. */
class SchemaReader {
  private fields = 0;
  private textBytes = 0;

  read(table: FlatTable): Omit<Schema, 'fields'> {
    if (table.int16(0) === BIG_ENDIAN) {
      throw new SwissaggError(
        'unsupported_arrow',
        'The input is big-endian Arrow. Rewrite it as little-endian, for example by reading and writing it with pyarrow.',
      );
    }
    const end = { ...START };
    const columns = this.columns(table.tables(1), end, 1);
    const metadata = new Map<string, string>();
    for (const pair of table.tables(2)) metadata.set(this.text(pair, 0), this.text(pair, 1));
    return { columns, metadata, end };
  }

  /** Roughly the bytes that what was read takes. */
  get weight(): number {
    return this.textBytes + 64 * (this.fields + 1);
  }

  private columns(fields: Iterable<FlatTable>, next: Place, depth: number): Column[] {
    return Array.from(fields, (field) => this.column(field, next, depth));
  }

  private column(field: FlatTable, next: Place, depth: number): Column {
    if (++this.fields > LIMITS.fields || depth > LIMITS.nesting) {
      throw new SwissaggError(
        'limit_exceeded',
        `A schema may have ${LIMITS.fields} fields, nested ${LIMITS.nesting} deep. Send only the columns that the query reads.`,
      );
    }
    const name = this.text(field, 0);
    const type = readFieldType(field.uint8(2), field.table(3));
    const encoding = field.table(4);
    const place = { ...next };
    next.nodes++;
    if (encoding !== undefined) {
      next.buffers += 2;
      return dictionaryColumn(name, place, type, encoding);
    }
    next.buffers += type.buffers;
    if (type.layout?.strings === 'views') next.views++;
    if (type.name === 'union') next.unions++;
    const children = this.columns(field.tables(5), next, depth + 1);
    if (type.name === 'struct') {
      return { name, place, children, type: { kind: 'struct', fields: children.map(asField) } };
    }
    if (type.name === 'run_end_encoded') return runEndColumn(name, place, children);
    if (type.layout && children.length > 0) throw malformedColumn(name, 'has children, but a flat type');
    return flatColumn(name, place, type);
  }

  private text(table: FlatTable, field: number): string {
    this.textBytes += table.vector(field, 1).length;
    checkMetadataSize("The schema's text", this.textBytes);
    return table.string(field);
  }
}

function asField({ name, type }: Column): InputField {
  return { name, type };
}

function unsupported(name: string, place: Place, typeName: string): Column {
  return { name, place, type: { kind: 'unsupported', name: typeName } };
}

function flatColumn(name: string, place: Place, { layout, name: typeName }: FieldType): Column {
  if (layout === undefined) return unsupported(name, place, typeName);
  if (Number.isNaN(place.buffers)) return unsupported(name, place, `${typeName} after an unknown type`);
  return { name, place, layout, type: layout.type };
}

function dictionaryColumn(name: string, place: Place, type: FieldType, encoding: FlatTable): Column {
  const indexType = encoding.table(1);
  const indices = indexType === undefined ? INT32 : readInteger(indexType);
  if (type.layout === undefined || indices === undefined) {
    return unsupported(name, place, `dictionary of ${type.name}`);
  }
  return {
    ...flatColumn(name, place, { ...type, layout: { ...type.layout, indices } }),
    dictionary: { id: encoding.bigInt64(0), entries: flatColumn(name, START, type) },
  };
}

/** Kernels see runs as a dictionary: that of their values if those have one, or else the values themselves. */
function runEndColumn(name: string, place: Place, children: readonly Column[]): Column {
  const [ends, values] = children;
  const counts = ends?.type.kind === 'integer' && ends.type.signed && !ends.layout?.indices;
  if (!counts || !values?.layout || values.runs) return unsupported(name, place, 'run_end_encoded');
  return {
    name,
    place,
    type: values.type,
    layout: { indices: INT32, ...values.layout },
    runs: { ends: { ...ends, name }, values: { ...values, name } },
  };
}
