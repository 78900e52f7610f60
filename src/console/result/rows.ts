/** A value as the service's JSON spells it. It is never parsed for display, so no digit is lost. */
export type Cell = string;

export type Row = readonly Cell[];

export interface Rows {
  /** Unknown, and so empty, when there are no rows. */
  readonly names: readonly string[];
  readonly rows: readonly Row[];
  /** The result goes on past these rows. */
  readonly isCut: boolean;
}

const MOST_ROWS = 50_000;
const MOST_CHARACTERS = 32 * 2 ** 20;

const STRING = String.raw`"[^"\\]*(?:\\.[^"\\]*)*"`;
const LIST = String.raw`\[[^"\]]*(?:${STRING}[^"\]]*)*\]`;
const MEMBER = new RegExp(`(${STRING}):(${STRING}|${LIST}|[^,}]+)`, 'gs');

/** Reads as much NDJSON as a page can hold, and hangs up on the rest. */
export async function readRows(ndjson: ReadableStream<Uint8Array<ArrayBuffer>>): Promise<Rows> {
  const reader = ndjson.pipeThrough(new TextDecoderStream()).getReader();
  const rows: Row[] = [];
  let names: string[] = [];
  let unfinished = '';
  for (let characters = 0; characters <= MOST_CHARACTERS && rows.length <= MOST_ROWS; ) {
    const { done, value } = await reader.read();
    if (done) return { names, rows, isCut: false };
    characters += value.length;
    const lines = value.split('\n');
    lines[0] = unfinished + lines[0];
    unfinished = lines.pop()!;
    for (const line of lines) {
      const members = [...line.matchAll(MEMBER)];
      if (rows.length === 0) names = members.map(([, name]) => JSON.parse(name!));
      rows.push(members.map(([, , cell]) => cell!));
    }
  }
  await reader.cancel();
  return { names, rows: rows.slice(0, MOST_ROWS), isCut: true };
}

export function textOf(cell: Cell): string {
  return cell.startsWith('"') ? JSON.parse(cell) : cell;
}

/** Whether the column holds numbers and nothing else but nulls. */
export function isNumeric(rows: readonly Row[], column: number): boolean {
  const cells = rows.map((row) => row[column]!);
  const isNumber = (cell: Cell): boolean => /^-?\d/.test(cell);
  return cells.some(isNumber) && cells.every((cell) => isNumber(cell) || NO_NUMBER.has(cell));
}

const NO_NUMBER = new Set(['null', '"NaN"', '"Infinity"', '"-Infinity"']);

/** A result does not mark its keys. They are its leading text, and as many more columns as tell its rows apart. */
export function guessKeyCount({ names, rows }: Rows): number {
  let count = 0;
  while (count < names.length && !isNumeric(rows, count)) count++;
  while (count < names.length && !tellsApart(rows, count)) count++;
  return count;
}

function tellsApart(rows: readonly Row[], keyCount: number): boolean {
  return new Set(rows.map((row) => row.slice(0, keyCount).join())).size === rows.length;
}
