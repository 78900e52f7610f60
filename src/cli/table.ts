import { displayWidth, harmless } from './terminal.ts';

export type Cell = string | null;

/** Columns are as wide as these first rows need, so that the rest can stream. */
const MEASURED_ROWS = 1000;
/** A longer value pushes its own row out of line, rather than every row. Nothing is ever cut. */
const WIDEST_COLUMN = 60;

const NUMBER = /^(-?(\d+(\.\d+)?(e[+-]\d+)?|Infinity)|NaN)$/;
/** A whole cell and what ends it. */
const CSV_CELL = /(?:"([^"]*(?:""[^"]*)*)"|([^",\n]*))([,\n])/y;

export type Chunks = Iterable<Uint8Array> | AsyncIterable<Uint8Array>;

/** An aligned table. It is made from CSV, so that a local result and a server's look the same. */
export async function* csvToTable(csv: Chunks): AsyncGenerator<Uint8Array, void> {
  let first: Cell[][] = [];
  let layout: TableLayout | undefined;
  for await (const rows of readCsv(csv)) {
    if (layout) {
      yield Buffer.from(layout.lines(rows));
      continue;
    }
    first = first.concat(rows);
    if (first.length <= MEASURED_ROWS) continue;
    layout = new TableLayout(first);
    yield Buffer.from(layout.table(first));
  }
  if (!layout) yield Buffer.from(new TableLayout(first).table(first));
}

/** The widths and alignments that suit some rows, of which the first is the header. */
export class TableLayout {
  private readonly columns: readonly { width: number; isNumeric: boolean }[];

  constructor([header = [], ...rows]: readonly Cell[][]) {
    this.columns = header.map((name, column) => {
      const cells = rows.map((row) => row[column] ?? null);
      const widest = cells.reduce((width, cell) => Math.max(width, displayWidth(show(cell))), 0);
      return {
        width: Math.max(displayWidth(show(name)), Math.min(widest, WIDEST_COLUMN)),
        isNumeric: cells.every((cell) => cell === null || NUMBER.test(cell)),
      };
    });
  }

  table([header = [], ...rows]: readonly Cell[][]): string {
    return this.lines([header, this.columns.map(({ width }) => '─'.repeat(width)), ...rows]);
  }

  lines(rows: readonly Cell[][]): string {
    return rows
      .map((row) => `${row.map((cell, column) => this.pad(show(cell), column)).join('  ')}\n`)
      .join('');
  }

  private pad(text: string, column: number): string {
    const { width, isNumeric } = this.columns[column]!;
    const gap = ' '.repeat(Math.max(0, width - displayWidth(text)));
    if (isNumeric) return gap + text;
    return column === this.columns.length - 1 ? text : text + gap;
  }
}

function show(cell: Cell): string {
  return cell === null ? 'NULL' : harmless(cell);
}

/** The rows that each chunk completes. */
async function* readCsv(chunks: Chunks): AsyncGenerator<Cell[][], void> {
  const decoder = new TextDecoder('utf-8', { ignoreBOM: true });
  let text = '';
  let row: Cell[] = [];
  for await (const chunk of chunks) {
    text += decoder.decode(chunk, { stream: true });
    const rows: Cell[][] = [];
    let parsed = 0;
    CSV_CELL.lastIndex = 0;
    for (let match = CSV_CELL.exec(text); match; match = CSV_CELL.exec(text)) {
      const [, quoted, plain, separator] = match;
      parsed = CSV_CELL.lastIndex;
      row.push(quoted?.replaceAll('""', '"') ?? (plain || null));
      if (separator === ',') continue;
      rows.push(row);
      row = [];
    }
    text = text.slice(parsed);
    yield rows;
  }
}
